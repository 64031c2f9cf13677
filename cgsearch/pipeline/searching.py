"""Runs a plan to its result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from cgsearch.execution import open_executor
from cgsearch.execution.base import Worker, collecting_seldom
from cgsearch.inference.conclusion import conclude
from cgsearch.inference.projection import project
from cgsearch.pipeline.hidden import seek_hidden
from cgsearch.pipeline.planning import Plan
from cgsearch.result import Result
from cgsearch.search.engine import Engine
from cgsearch.search.progress import show_progress
from cgsearch.search.stopping import keeping_time_back, run_strategy
from cgsearch.search.widening import Widened
from cgsearch.settings import Settings


def search(plan: Plan, settings: Settings, deadline: float) -> Result:
    """Whenever hidden causes win, early on or at the end, the search starts again with them as nodes."""
    with open_engine(plan, settings, deadline) as (engine, worker):
        with keeping_time_back(engine):
            finished, found = False, seek_hidden(plan, settings, engine, worker, early=True)
            if found is None:
                engine.salvage()
            elif not isinstance(found, Widened) and run_strategy(plan.strategy, engine):
                found = seek_hidden(plan, settings, engine, worker, early=False)
                finished = plan.filled and found is not None
        if not isinstance(found, Widened):
            record, model = conclude(engine, worker, plan.prepared, plan.record, finished, plan.hidden, found or [])
    if isinstance(found, Widened):
        del engine, worker  # and their caches
        plan = replace(plan, problem=found.problem, domain=found.domain, hidden=tuple(found.hidden), start=found.start)
        return search(plan, settings, deadline)
    if settings.bootstrap:
        from cgsearch.inference.bootstrap import add_bootstrap

        record = add_bootstrap(
            record,
            plan.problem,
            plan.domain,
            plan.strategy,
            settings.bootstrap,
            workers=settings.workers,
            ray=settings.ray,
            deadline=deadline,
            progress=settings.progress,
            checkpoint=settings.checkpoint,
        )
    record = record.model_copy(update={"name": plan.name})
    return Result(project(record, plan.hidden, plan.problem.table.names, plan.prepared.doubts), model)


@contextmanager
def open_engine(plan: Plan, settings: Settings, deadline: float) -> Iterator[tuple[Engine, Worker]]:
    """With the worker that holds this machine's fits."""
    identity = {"space": plan.domain.space, "strategy": plan.strategy, "rules": plan.domain.rules}
    worker = Worker(plan.problem)
    checkpoint = settings.checkpoint if plan.filled else None
    if checkpoint and plan.hidden:
        checkpoint /= f"hidden-{len(plan.hidden)}"
    with (
        open_executor(plan.problem, settings.workers, settings.ray, checkpoint, identity, worker) as executor,
        show_progress(settings.progress) as on_batch,
        collecting_seldom(),
    ):
        yield Engine(plan.problem, plan.domain, executor, deadline, on_batch, plan.start), worker
