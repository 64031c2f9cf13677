"""The short climb that follows a kick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from cgsearch.domain import Domain
from cgsearch.engine import Engine
from cgsearch.strategies.climb import PARENTS_TRIED, Climb, Prospects, advance
from cgsearch.strategies.kicks import Kick
from cgsearch.structure import LINK, Move, Structure

OPTIMISM = 1.0
OUT = 0


@dataclass(kw_only=True)
class Repair(Climb):
    """Chooses anew the parents and links of the kicked nodes. The kicked pair stays as kicked."""

    kick: Kick

    def proposals(self, prospects: Prospects) -> list[Move]:
        self.focus &= _nodes(self.kick)
        if not self._hopeless(prospects):
            return super().proposals(prospects)
        if self.kick[0].marks != LINK or len(self.kick) == 1:
            return []
        return [m for m in super().proposals(prospects) if m.marks ^ self.graph.marks(m.a, m.b) == LINK]

    def changes(self, node: int, adjacent: set[int]) -> Iterator[Move]:
        """Those that add no arrow: that would be another kick."""
        for move in super().changes(
            node, adjacent if OUT else {*self.graph.parents[node], *self.graph.neighbours[node]}
        ):
            if not move.marks & ~self.graph.marks(move.a, move.b) & ~LINK:
                yield move

    def admits(self, move: Move) -> bool:
        return move[:2] != self.kick[0][:2] and super().admits(move)

    def _hopeless(self, prospects: Prospects) -> bool:
        """Whether the kick lost far more than the score hopes that any change of parents can win back."""
        hope = 0.0
        for node in self.focus:
            if (hopes := prospects[node]) is None:
                return False
            adjacent = self.graph.adjacent(node)
            hope += sum(hopes[other] for other in self.graph.parents[node])
            fresh = [gain for other, gain in enumerate(hopes) if gain > 0 and other != node and other not in adjacent]
            hope += sum(nlargest(PARENTS_TRIED, fresh))
        return self.gain + OPTIMISM * hope < 0


def repair(engine: Engine, domain: Domain, graph: Structure, kicks: Sequence[Kick]) -> list[Repair]:
    """Make each kick, and repair the graph around it."""
    repairs = []
    for kick, gain in zip(kicks, engine.gains([(graph, kick) for kick in kicks]), strict=True):
        a, b, _ = kick[0]
        nearby = sorted(graph.adjacent(a) | graph.adjacent(b))
        repairs.append(Repair(domain, graph, _nodes(kick), link_candidates={a: nearby, b: nearby}, kick=kick))
        repairs[-1].make(kick, gain)
    while active := [climb for climb in repairs if climb.focus]:
        advance(engine, active)
    return repairs


def _nodes(kick: Kick) -> set[int]:
    return {node for move in kick for node in move[:2]}
