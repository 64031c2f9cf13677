"""The default strategy."""

from collections.abc import Hashable

from pydantic import Field

from cgsearch.graphs.structure import Structure
from cgsearch.search.engine import Engine
from cgsearch.search.ranking import DIGITS
from cgsearch.search.strategies.base import Strategy
from cgsearch.search.strategies.climb import LEAST_GAIN, ascend
from cgsearch.search.strategies.kicks import Kick, kicks
from cgsearch.search.strategies.orders import sketched
from cgsearch.search.strategies.projection import project
from cgsearch.search.strategies.repair import repair
from cgsearch.search.strategies.rivals import contest

SAMPLE_ROWS = 2000  # a table over twice as long is searched on this many rows first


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
        failed: set[Hashable] = set()
        if (sample := on_sample(engine)) is not engine and not sketched(engine):
            _summit(engine, self._best_summit(sample, set()), failed)
        else:
            self._best_summit(engine, failed)
        contested = None
        while (best := engine.ranking.entries[0].graph) != contested:
            if (winner := _winner(engine, contested := best)) != best:
                _summit(engine, winner, failed)

    def _best_summit(self, engine: Engine, failed: set[Hashable]) -> Structure:
        domain = engine.domain
        first = [*domain.stages(), domain][0]
        restarts = min(16, 3**9 // 3**domain.size) if self.restarts is None else self.restarts
        orders = [engine.rng.permutation(domain.size).tolist() for _ in range(restarts)]
        starts = dict.fromkeys(
            [first_climb(engine), *(ascend(engine, first, first.start(), order) for order in orders)]
        )
        return _best(engine, [_summit(engine, start, failed) for start in starts])


def on_sample(engine: Engine) -> Engine:
    sketched(engine)  # on all the rows
    return engine.sample(SAMPLE_ROWS) if engine.rows > 2 * SAMPLE_ROWS else engine


def first_climb(engine: Engine) -> Structure:
    """The plain ascent in the first stage, from the sketch if there is one. The engine keeps the outcome."""
    if (key := (first_climb, engine.rows)) not in engine.findings:
        first = [*engine.domain.stages(), engine.domain][0]
        engine.findings[key] = ascend(engine, first, project(engine, first, sketched(engine) or first.start()))
    return engine.findings[key]


def _summit(engine: Engine, graph: Structure, failed: set[Hashable]) -> Structure:
    """A member that no move, no kick and no detour through the wider stages improves."""
    domain = engine.domain
    while True:
        detour = graph
        for stage in [*domain.stages()[1:], domain]:
            detour = ascend(engine, stage, project(engine, stage, detour))
        if domain.contains(graph) and _best(engine, [detour, graph]) != detour:
            detour = ascend(engine, domain, graph)
        graph = _kicked(engine, detour, failed)
        if graph == detour:
            return graph


def _kicked(engine: Engine, start: Structure, failed: set[Hashable]) -> Structure:
    """The graph after each repaired kick that still gains once the better ones are made.

    A kick that gains nothing goes into `failed`, and is not tried again in the same surroundings.
    """
    domain, graph = engine.domain, start
    fresh = [kick for kick in kicks(domain, start) if _surroundings(start, kick) not in failed]
    repairs = sorted(repair(engine, domain, start, fresh), key=lambda climb: -round(climb.gain, DIGITS))
    engine.scores([climb.graph for climb in repairs[: engine.ranking.length]])  # the runners-up
    for climb in repairs:
        if climb.gain < LEAST_GAIN:
            failed.add(_surroundings(start, climb.kick))
        elif domain.contains(changed := graph.apply(*climb.moves)):
            [gain] = engine.gains([(graph, climb.moves)])
            graph = changed if gain > LEAST_GAIN else graph
    return graph


def _winner(engine: Engine, graph: Structure) -> Structure:
    """The graph, unless one of the rivals by which its edges will be judged is better."""
    return _best(engine, [graph, *(rival.graph for rival in contest(engine, graph).rivals if rival.loss < -LEAST_GAIN)])


def _surroundings(graph: Structure, kick: Kick) -> Hashable:
    return kick, *(field[node] for move in kick for node in move[:2] for field in graph)


def _best(engine: Engine, graphs: list[Structure]) -> Structure:
    scores = engine.scores(graphs)
    return graphs[scores.index(max(scores))]
