"""The default strategy."""

from collections.abc import Hashable

from pydantic import Field

from cgsearch.domain import Domain
from cgsearch.engine import Engine
from cgsearch.ranking import DIGITS
from cgsearch.strategies.base import Strategy
from cgsearch.strategies.climb import LEAST_GAIN, ascend
from cgsearch.strategies.kicks import Kick, kicks
from cgsearch.strategies.projection import project
from cgsearch.strategies.repair import repair
from cgsearch.structure import Structure

SAMPLE_ROWS = 2000
KICK1 = 0
KICK2 = 0


class HillClimb(Strategy):
    """Greedy ascent by changes to one pair, with kicks, restarts and wider spaces to escape a local peak."""

    name = "hill-climb"

    escapes: bool = True
    """With false, one plain greedy climb."""
    restarts: int | None = Field(None, ge=0)
    """Further climbs, each along a random order of the nodes. By default 8 up to six columns, and none from ten."""

    def search(self, engine: Engine) -> None:
        domain = engine.domain
        if not self.escapes:
            ascend(engine, domain, domain.start())
        elif engine.rows > 2 * SAMPLE_ROWS:
            _Escapes(engine, domain).peak(self._explore(engine.sample(SAMPLE_ROWS)))
        else:
            self._explore(engine)

    def _explore(self, engine: Engine) -> Structure:
        """The best member found by climbing through the domain's stages."""
        domain = engine.domain
        first, *later = [*domain.stages(), domain]
        restarts = min(8, 2**9 >> domain.size) if self.restarts is None else self.restarts
        escapes = _Escapes(engine, first)
        orders = [None, *(engine.rng.permutation(domain.size).tolist() for _ in range(restarts))]
        peaks = [ascend(engine, first, first.start(), order) for order in orders]
        if KICK1 or not later:
            peaks = [escapes.peak(graph) for graph in peaks]
        graph = _best(engine, peaks)
        if not later:
            return graph
        escapes = _Escapes(engine, domain)
        wide = _Escapes(engine, later[0])
        while True:
            before = graph
            for stage in later:
                graph = ascend(engine, stage, project(engine, stage, graph))
                if KICK2 and stage is not domain:
                    graph = wide.peak(graph)
            graph = _best(engine, [before, graph])
            graph = ascend(engine, domain, graph)
            kicked = escapes._kicked(graph)
            if kicked == graph:
                return graph
            graph = kicked


class _Escapes:
    """Climbs and kicks in one domain. A kick is not tried twice in the same surroundings."""

    def __init__(self, engine: Engine, domain: Domain) -> None:
        self.engine, self.domain = engine, domain
        self.failed: set[Hashable] = set()

    def peak(self, graph: Structure) -> Structure:
        """A graph that neither a move nor a kick improves."""
        while True:
            graph = ascend(self.engine, self.domain, graph)
            kicked = self._kicked(graph)
            if kicked == graph:
                return graph
            graph = kicked

    def _kicked(self, start: Structure) -> Structure:
        """The graph after each repaired kick that still gains once the better ones are made."""
        possible = [kick for pair in start.pairs for kick in kicks(self.domain, start, *pair)]
        fresh = [kick for kick in possible if _surroundings(start, kick) not in self.failed]
        graph = start
        for climb in sorted(repair(self.engine, self.domain, start, fresh), key=lambda c: -round(c.gain, DIGITS)):
            if climb.gain < LEAST_GAIN:
                self.failed.add(_surroundings(start, climb.kick))
            elif self.domain.contains(changed := graph.apply(*climb.moves)):
                [gain] = self.engine.gains([(graph, climb.moves)])
                graph = changed if gain > LEAST_GAIN else graph
        return graph


def _surroundings(graph: Structure, kick: Kick) -> Hashable:
    return kick, *(field[node] for move in kick for node in move[:2] for field in graph)


def _best(engine: Engine, graphs: list[Structure]) -> Structure:
    scores = engine.scores(graphs)
    return graphs[scores.index(max(scores))]
