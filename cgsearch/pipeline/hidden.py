"""When a search looks for hidden causes, and among which columns."""

from contextlib import suppress

from cgsearch.execution import open_executor
from cgsearch.execution.base import Worker
from cgsearch.graphs.structure import LINK, Nodes
from cgsearch.pipeline.planning import Plan
from cgsearch.scores.evidence import Evidence
from cgsearch.search.drivers import with_drivers
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.proposals import Proposal, propose
from cgsearch.search.ranking import Scored
from cgsearch.search.strategies.hill_climb import HillClimb, first_climb
from cgsearch.search.strategies.orders import sketched
from cgsearch.search.strategies.samples import on_sample
from cgsearch.search.widening import Widened, widen
from cgsearch.settings import Settings


def seek_hidden(
    plan: Plan, settings: Settings, engine: Engine, worker: Worker, early: bool
) -> Widened | list[Proposal] | None:
    """The search with the hidden causes that win; or else those that come close. None if the run was stopped."""
    with suppress(TimeIsUp, KeyboardInterrupt):
        proposals = _proposals(plan, engine, worker, early)
        if winners := _winners(proposals):
            work = worker.workspace(engine.rows)
            return widen(plan.problem, plan.domain, work, winners, plan.hidden, plan.prepared.nodes)
        if early:
            engine.findings[_drivers] = None if plan.hidden else _drivers(plan, settings, engine, worker)
        drivers = engine.findings[_drivers]
        return drivers if isinstance(drivers, Widened) else [*proposals, *filter(None, [drivers])]
    return None


def hidden_causes(plan: Plan, engine: Engine, worker: Worker) -> list[Proposal]:
    """Those that beat the edges of a finished search."""
    with suppress(TimeIsUp):
        return _winners(_proposals(plan, engine, worker, early=False))
    return []


def _proposals(plan: Plan, engine: Engine, worker: Worker, early: bool) -> list[Proposal]:
    if not (among := _candidates(plan)):
        return []
    graph = _rough(engine).graph if early else engine.ranking.entries[0].graph
    return propose(sample := on_sample(engine), worker.workspace(sample.rows), graph, among, early)


def _drivers(plan: Plan, settings: Settings, engine: Engine, worker: Worker) -> Widened | Proposal | None:
    def climb(wider: Widened, attempt: int) -> Scored:
        folder = settings.checkpoint / f"drivers-{attempt}" if settings.checkpoint and plan.filled else None
        with open_executor(wider.problem, settings.local_workers, checkpoint=folder) as executor:
            return _rough(Engine(wider.problem, wider.domain, executor, engine.deadline, start=wider.start))

    if not (among := _candidates(plan)):
        return None
    plain, work = Widened(plan.problem, plan.domain, []), worker.workspace(engine.rows)
    return with_drivers(plain, work, among, plan.prepared.nodes, on_sample(engine).rows, _rough(engine).score, climb)


def _rough(engine: Engine) -> Scored:
    if not engine.start:
        sketched(engine)  # on all the rows
    graph = first_climb(sample := on_sample(engine))
    return Scored(graph, *sample.scores([graph]))


def _candidates(plan: Plan) -> Nodes:
    """Hidden causes need the default score, the full hill-climb, links, independent rows, and no limit on parents."""
    strategy, domain, table = plan.strategy, plan.domain, plan.problem.table
    if not (isinstance(plan.problem.score, Evidence) and isinstance(strategy, HillClimb)):
        return ()
    if not (strategy.hidden and strategy.escapes and LINK in domain.space.marks):
        return ()
    if table.groupings or domain.rules.max_parents is not None:
        return ()
    used = {*table.inputs, *(node for cause in plan.hidden for node in (cause.node, *cause.proposal.nodes))}
    used.update(node for node, labels in enumerate(table.levels) if len(labels) > 2)  # which lie on no one scale
    tied = {name for group in plan.prepared.determined for name in group}  # one would give the others away
    used.update(node for node, name in enumerate(table.names) if name in tied)
    return tuple(node for node in range(table.size) if node not in used and isinstance(table.rows_of(node), slice))


def _winners(proposals: list[Proposal]) -> list[Proposal]:
    return [proposal for proposal in proposals if proposal.gain > 0]
