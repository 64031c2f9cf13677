"""The short climb that follows a kick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import ClassVar

from cgsearch.graphs.domain import Domain
from cgsearch.graphs.structure import LINK, NO_EDGE, Move, Structure
from cgsearch.scores.base import Prospects
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.climb import PARENTS_TRIED, Climb, advance
from cgsearch.search.strategies.kicks import Kick

# A repair goes on while new parents promise a quarter of what is still lost, so that a rival's loss is not overstated.
OPTIMISM = 4.0


@dataclass(kw_only=True)
class Repair(Climb):
    """Chooses anew the parents and links of the kicked nodes. The kicked pair stays as kicked."""

    kick: Kick
    trifling: ClassVar[float] = 0.08
    """Of what is still lost: a change of parents that promises less is not worth a fit."""

    def proposals(self, prospects: dict[int, Prospects | None]) -> list[Move]:
        hopeful = self.gain + sum(self._hope(node, prospects[node]) for node in self.focus) >= 0
        marks, *others = (move.marks for move in self.kick)
        if marks & LINK and marks != LINK:  # a bow may do the work of any parent, whatever the prospects say
            return [move for move in super().proposals(prospects) if hopeful or not move.marks]
        if hopeful:
            return self.promising(prospects)
        if marks == LINK and others:  # merged components have links to shed, hope or not
            return [move for move in super().proposals(prospects) if move.marks ^ self.graph.marks(*move[:2]) == LINK]
        return []

    def promising(self, prospects: dict[int, Prospects | None]) -> list[Move]:
        """A climb's proposals, less the removals of parents that look needed."""
        floor, parents = self.floor, self.graph.parents
        hopes = [(other, node, hope) for node in self.focus for other, hope in prospects[node] or ()]
        needed = {(min(a, b), max(a, b), NO_EDGE) for a, b, hope in hopes if hope < floor and a in parents[b]}
        return [move for move in super().proposals(prospects) if move not in needed]

    def choose(self, moves: Sequence[Move], gains: Sequence[float]) -> dict[Move, float]:
        chosen = super().choose(moves, gains)
        self.focus = _nodes(self.kick) if chosen else set()
        return chosen

    @property
    def floor(self) -> float:
        return self.trifling * max(-self.gain, 0)

    def changes(self, node: int, adjacent: set[int]) -> Iterator[Move]:
        """Those to the node's own parents and links that add no arrow, which would be another kick."""
        for move in super().changes(node, {*self.graph.parents[node], *self.graph.neighbours[node]}):
            if not move.marks & ~self.graph.marks(move.a, move.b) & ~LINK:
                yield move

    def admits(self, move: Move) -> bool:
        return move[:2] != self.kick[0][:2] and super().admits(move)

    def _hope(self, node: int, prospects: Prospects | None) -> float:
        """The most that other parents for a node might win back."""
        if prospects is None:
            return inf
        adjacent = self.graph.adjacent(node)
        optimism = OPTIMISM if self.kick[0].marks else 1  # few removals come close
        added = [hope for other, hope in prospects if other not in adjacent][:PARENTS_TRIED]
        dropped = [hope for other, hope in prospects if other in self.graph.parents[node] and hope > 0]
        return sum(dropped) + optimism * sum(added)


def repair(engine: Engine, domain: Domain, graph: Structure, kicks: Sequence[Kick]) -> list[Repair]:
    """Make each kick, and repair the graph around it."""
    repairs = []
    for kick, gain in zip(kicks, engine.gains([(graph, kick) for kick in kicks]), strict=True):
        a, b, _ = kick[0]
        nearby = sorted(graph.adjacent(a) | graph.adjacent(b))
        repairs.append(Repair(domain, graph, _nodes(kick), link_candidates={a: nearby, b: nearby}, kick=kick))
        repairs[-1].make(kick, gain)
    return _finish(engine, repairs)


@dataclass(kw_only=True)
class FollowUp(Repair):
    """A repair that may spread through the graph, and turn other arrows too."""

    proposals = Repair.promising
    changes = Climb.changes
    choose = Climb.choose
    trifling = 0.0  # this rival is close, so every nat counts


def follow_up(engine: Engine, repairs: Sequence[Repair]) -> list[Repair]:
    """Climb on from each repair. A node that has come to lie above others may now be their parent."""
    climbs: list[Repair] = []
    for done in repairs:
        changed = _nodes(done.moves)
        focus = changed.union(*map(done.graph.adjacent, changed))
        climbs.append(FollowUp(done.domain, done.graph, focus, done.link_candidates, kick=done.kick))
        climbs[-1].make(done.moves, done.gain)
    return _finish(engine, climbs)


def _finish(engine: Engine, climbs: list[Repair]) -> list[Repair]:
    while active := [climb for climb in climbs if climb.focus]:
        advance(engine, active)
    return climbs


def _nodes(moves: Sequence[Move]) -> set[int]:
    return {node for move in moves for node in move[:2]}
