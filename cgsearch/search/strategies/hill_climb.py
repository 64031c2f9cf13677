"""The default strategy."""

from collections.abc import Iterable

from pydantic import Field

from cgsearch.graphs.structure import Structure
from cgsearch.search.engine import Engine
from cgsearch.search.ranking import DIGITS
from cgsearch.search.strategies.base import Strategy
from cgsearch.search.strategies.climb import LEAST_GAIN, ascend
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.orders import sketched
from cgsearch.search.strategies.projection import project
from cgsearch.search.strategies.repair import Change, pursue, repair
from cgsearch.search.strategies.rivals import contest
from cgsearch.search.strategies.samples import scout


class HillClimb(Strategy):
    """Greedy ascent by changes to one pair, with kicks, restarts and wider spaces to escape a local peak."""

    name = "hill-climb"

    escapes: bool = True
    """With false, one plain greedy climb."""
    restarts: int | None = Field(None, ge=0)
    """Further searches, each from a random order of the nodes. By default 16 up to six columns, and none from ten."""
    hidden: bool = True
    """Whether to look for hidden causes of three or more columns, with the score evidence."""

    def search(self, engine: Engine) -> None:
        if not self.escapes:
            ascend(engine, engine.domain, engine.domain.start())
            return
        summit = self._best_summit(finder := scout(engine))
        if finder is not engine:
            ascend(engine, engine.domain, summit)
        contested = None
        while (best := engine.ranking.entries[0].graph) != contested:
            if (winner := _improved(engine, contested := best, contest(engine, best).changes)) != best:
                ascend(engine, engine.domain, winner)

    def _best_summit(self, engine: Engine) -> Structure:
        domain = engine.domain
        first = domain.first_stage()
        restarts = min(16, 3**9 // 3**domain.size) if self.restarts is None else self.restarts
        orders = [engine.rng.permutation(domain.size).tolist() for _ in range(restarts)]
        starts = dict.fromkeys(
            [first_climb(engine), *(ascend(engine, first, first.start(), order) for order in orders)]
        )
        return _best(engine, [_summit(engine, start) for start in starts])


def first_climb(engine: Engine) -> Structure:
    """The plain ascent in the first stage, from the sketch if there is one. The engine keeps the outcome."""
    if (key := (first_climb, engine.rows)) not in engine.findings:
        first = engine.domain.first_stage()
        start = engine.start or sketched(engine) or first.start()
        engine.findings[key] = ascend(engine, first, project(engine, first, start))
    return engine.findings[key]


def _summit(engine: Engine, graph: Structure) -> Structure:
    """A member that no move, no kick and no detour through the wider stages improves."""
    domain = engine.domain
    while True:
        detour = graph
        for stage in [*domain.stages()[1:], domain]:
            detour = ascend(engine, stage, project(engine, stage, detour))
        if domain.contains(graph) and _best(engine, [detour, graph]) != detour:
            detour = ascend(engine, domain, graph)
        graph = _improved(engine, detour, pursue(engine, repair, detour, kicks(domain, detour)))
        if graph == detour:
            return graph


def _improved(engine: Engine, start: Structure, changes: Iterable[Change]) -> Structure:
    """The graph after each change that still gains once the better ones are made."""
    graph, ranked = start, sorted(changes, key=lambda change: -round(change.gain, DIGITS))
    engine.scores([start.apply(*change.moves) for change in ranked[: engine.ranking.length]])  # the runners-up
    for gain, moves in ranked:
        if gain > LEAST_GAIN and engine.domain.contains(changed := graph.apply(*moves)):
            graph = changed if engine.gains([(graph, moves)])[0] > LEAST_GAIN else graph
    return graph


def _best(engine: Engine, graphs: list[Structure]) -> Structure:
    scores = engine.scores(graphs)
    return graphs[scores.index(max(scores))]
