"""Runs a plan to its result."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from cgsearch.execution import open_executor
from cgsearch.execution.base import Worker
from cgsearch.graphs.structure import LINK
from cgsearch.inference.conclusion import conclude
from cgsearch.inference.projection import project
from cgsearch.pipeline.planning import Plan
from cgsearch.result import Result
from cgsearch.scores.evidence import Evidence
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.progress import show_progress
from cgsearch.search.proposals import Proposal, propose
from cgsearch.search.stopping import keeping_time_back, run_strategy
from cgsearch.search.strategies.hill_climb import HillClimb, first_climb
from cgsearch.search.strategies.orders import sketched
from cgsearch.search.strategies.samples import on_sample
from cgsearch.search.widening import widen
from cgsearch.settings import Settings


def search(plan: Plan, settings: Settings, deadline: float) -> Result:
    """Whenever hidden causes win, early on or at the end, the search starts again with them as nodes."""
    with open_engine(plan, settings, deadline) as (engine, worker):
        with keeping_time_back(engine):
            finished = False
            proposals = _proposals(plan, engine, worker, early=True)
            if proposals is None:
                engine.salvage()
            elif not _winners(proposals) and run_strategy(plan.strategy, engine):
                proposals = _proposals(plan, engine, worker, early=False)
                finished = plan.filled and proposals is not None
        if not (winners := _winners(proposals or [])):
            record, model = conclude(engine, worker, plan.prepared, plan.record, finished, plan.hidden, proposals or [])
    if winners:
        work, names = worker.workspace(plan.problem.table.rows), plan.prepared.nodes
        problem, domain, hidden = widen(plan.problem, plan.domain, work, winners, plan.hidden, names)
        del engine, worker, work  # and their caches
        return search(replace(plan, problem=problem, domain=domain, hidden=tuple(hidden)), settings, deadline)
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
        _collecting_seldom(),
    ):
        yield Engine(plan.problem, plan.domain, executor, deadline, on_batch), worker


def hidden_causes(plan: Plan, engine: Engine, worker: Worker) -> list[Proposal]:
    """Those that beat the edges of a finished search."""
    return _winners(_proposals(plan, engine, worker, early=False) or [])


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A search makes millions of tuples and no cycles, so the garbage collector would walk them in vain."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and 200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _proposals(plan: Plan, engine: Engine, worker: Worker, early: bool) -> list[Proposal] | None:
    """The hidden causes that win or come close. None if the run was stopped."""
    score, table = plan.problem.score, plan.problem.table
    if not (isinstance(score, Evidence) and _admits_hidden_causes(plan)):
        return []
    used = {*table.inputs, *(node for cause in plan.hidden for node in (cause.node, *cause.proposal.nodes))}
    used.update(node for node, labels in enumerate(table.levels) if len(labels) > 2)  # which lie on no one scale
    tied = {name for group in plan.prepared.determined for name in group}  # one would give the others away
    used.update(node for node, name in enumerate(table.names) if name in tied)
    among = tuple(node for node in range(table.size) if node not in used and isinstance(table.rows_of(node), slice))
    with suppress(TimeIsUp, KeyboardInterrupt):
        sketched(engine)  # on all the rows
        sample = on_sample(engine)
        graph = first_climb(sample) if early else engine.ranking.entries[0].graph
        return propose(sample, worker.workspace(sample.rows), graph, among, early)
    return None


def _admits_hidden_causes(plan: Plan) -> bool:
    """They need the full hill-climb, links, independent rows, and no limit on parents."""
    strategy, domain = plan.strategy, plan.domain
    if not (isinstance(strategy, HillClimb) and strategy.hidden and strategy.escapes):
        return False
    return LINK in domain.space.marks and not plan.problem.table.groupings and domain.rules.max_parents is None


def _winners(proposals: list[Proposal]) -> list[Proposal]:
    return [proposal for proposal in proposals if proposal.gain > 0]
