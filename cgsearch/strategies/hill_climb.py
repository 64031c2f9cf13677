"""The default strategy."""

from collections.abc import Hashable

from pydantic import Field

from cgsearch.domain import Domain
from cgsearch.engine import Engine
from cgsearch.strategies.base import Strategy
from cgsearch.strategies.climb import LEAST_GAIN, ascend
from cgsearch.strategies.kicks import kicks, repair
from cgsearch.strategies.projection import project
from cgsearch.structure import Structure

SAMPLE_ROWS = 2000
SHARE = 1
KICK1 = 1


class HillClimb(Strategy):
    """Greedy ascent by changes to one pair, with kicks, restarts and wider spaces to escape a local peak."""

    name = "hill-climb"

    escapes: bool = True
    """With false, one plain greedy climb."""
    restarts: int | None = Field(None, ge=0)
    """Further climbs, each along a random order of the nodes. By default, more where there are fewer columns."""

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
        restarts = self.restarts if self.restarts is not None else 2 ** (9 - domain.size) // 1 if domain.size > 5 else 8
        escapes = _Escapes(engine, first)
        peaks = [escapes.peak(first.start()) if KICK1 or not later else ascend(engine, first, first.start())]
        for _ in range(int(restarts)):
            order = engine.rng.permutation(domain.size).tolist()
            peaks.append(escapes.peak(ascend(engine, first, first.start(), order)))
        graph = start = _best(engine, peaks)
        for stage in later:
            graph = _Escapes(engine, stage, escapes.tried if SHARE and stage is not domain else None).peak(
                project(engine, stage, graph)
            )
        if domain.contains(start) and _best(engine, [graph, start]) != graph:
            graph = _Escapes(engine, domain).peak(start)
        return graph


class _Escapes:
    """Climbs and kicks in one domain. A kick is not tried twice in the same surroundings."""

    def __init__(self, engine: Engine, domain: Domain, tried=None) -> None:
        self.engine, self.domain = engine, domain
        self.tried: set[Hashable] = set() if tried is None else tried

    def peak(self, graph: Structure) -> Structure:
        """A graph that neither a move nor a kick improves."""
        while True:
            graph = ascend(self.engine, self.domain, graph)
            kicked = self._kicked(graph)
            if kicked == graph:
                return graph
            graph = kicked

    def _kicked(self, graph: Structure) -> Structure:
        """The graph after each kick that still gains once the better ones are made."""
        fresh = {}
        for pair in graph.pairs:
            for kick in kicks(self.domain, graph, *pair):
                surroundings = (
                    kick,
                    *(
                        (
                            graph.parents[a],
                            graph.parents[b],
                            graph.neighbours[a],
                            graph.neighbours[b],
                            graph.children[a],
                            graph.children[b],
                        )
                        for a, b, _ in kick
                    ),
                )
                if surroundings not in self.tried:
                    fresh[kick] = surroundings
        climbs = repair(self.engine, self.domain, graph, list(fresh))
        for climb, surroundings in sorted(
            zip(climbs, fresh.values(), strict=True), key=lambda pair: -round(pair[0].gain, 7)
        ):
            if climb.gain < LEAST_GAIN:
                self.tried.add(surroundings)
            elif (
                self.domain.contains(graph.apply(*climb.moves))
                and self.engine.gains([(graph, climb.moves)])[0] > LEAST_GAIN
            ):
                graph = graph.apply(*climb.moves)
        return graph


def _best(engine: Engine, graphs: list[Structure]) -> Structure:
    scores = engine.scores(graphs)
    return graphs[scores.index(max(scores))]
