"""The short climb that follows a kick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, NamedTuple, Self

from cgsearch.graphs.structure import LINK, NO_EDGE, Move, Nodes, Structure
from cgsearch.scores.base import Prospects
from cgsearch.search.engine import Engine, Step
from cgsearch.search.strategies.climb import Climb, advance
from cgsearch.search.strategies.kicks import Kick, is_legal

# A repair goes on while new parents promise a quarter of what is still lost, so that a rival's loss is not overstated.
OPTIMISM = 4.0


@dataclass(kw_only=True)
class Repair(Climb):
    """Chooses anew the parents and links of the kicked nodes. The kicked pair stays as kicked."""

    kick: Kick
    base: Structure
    """The graph that was kicked."""
    parents_tried = 1
    trifling: ClassVar[float] = 0.08
    """Of what is still lost: a change of parents that promises less is not worth a fit."""

    @classmethod
    def after(cls, engine: Engine, graph: Structure, kick: Kick) -> Self:
        a, b, _ = kick[0]
        nearby = sorted(graph.adjacent(a) | graph.adjacent(b))
        climb = cls(engine.domain, graph, _nodes(kick), {a: nearby, b: nearby}, kick=kick, base=graph)
        climb.make(kick, *engine.gains([(graph, kick)]))
        return climb

    def finish(self, engine: Engine) -> tuple[float, list[Move]]:
        while self.focus:
            advance(engine, self)
        return self.gain, self.moves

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
        """A climb's proposals. Of a node's parents, only the one that looks least needed may go."""
        kept = set[tuple[int, int, int]]()
        for node in self.focus:
            hopes = sorted((-hope, other) for other, hope in prospects[node] or () if other in self.graph.parents[node])
            removals = [(min(node, other), max(node, other), NO_EDGE) for _, other in hopes]
            spared = [move for move in removals if move[:2] != self.kick[0][:2]][:1]
            kept.update(
                move
                for move, (loss, _) in zip(removals, hopes, strict=True)
                if move not in spared or -loss < self.floor
            )
        return [move for move in super().proposals(prospects) if move not in kept]

    def choose(self, moves: Sequence[Move], gains: Sequence[float]) -> dict[Move, float]:
        chosen = super().choose(moves, gains)
        self.focus = _nodes(self.kick) if chosen else set()
        return chosen

    @property
    def floor(self) -> float:
        return self.trifling * max(-self.gain, 0)

    def changes(self, node: int, adjacent: set[int]) -> Iterator[Move]:
        """Those to the node's own parents and links that add no arrow, which would be another kick.

        An arrow becomes a link only at a node that has or had links.
        """
        spared = LINK if self.graph.neighbours[node] or self.base.neighbours[node] else NO_EDGE
        for move in super().changes(node, {*self.graph.parents[node], *self.graph.neighbours[node]}):
            if not move.marks & ~self.graph.marks(move.a, move.b) & ~spared:
                yield move

    def admits(self, move: Move) -> bool:
        return move[:2] != self.kick[0][:2] and super().admits(move)

    def _hope(self, node: int, prospects: Prospects | None) -> float:
        """The most that other parents for a node might win back."""
        if prospects is None:
            return inf
        adjacent = self.graph.adjacent(node)
        optimism = OPTIMISM if self.kick[0].marks else 1  # few removals come close
        added = [hope for other, hope in prospects if other not in adjacent][: Climb.parents_tried]
        dropped = [hope for other, hope in prospects if other in self.graph.parents[node] and hope > 0]
        return sum(dropped) + optimism * sum(added)


@dataclass(kw_only=True)
class FollowUp(Repair):
    """A repair that may spread through the graph, and turn other arrows too."""

    proposals = Repair.promising
    changes = Climb.changes
    choose = Climb.choose
    parents_tried, trifling = Climb.parents_tried, 0.0  # this rival is close, so every nat counts

    def admits(self, move: Move) -> bool:
        """A move away from all that changed was tried on the kicked graph, unless it was illegal there."""
        a, b, _ = move
        untouched = sources(self.graph, a) == sources(self.base, a) and sources(self.graph, b) == sources(self.base, b)
        return not (untouched and self.domain.admits(self.base, move)) and super().admits(move)


def repair(engine: Engine, graph: Structure, kick: Kick) -> tuple[float, list[Move]]:
    """Make a kick, and repair the graph around it."""
    return Repair.after(engine, graph, kick).finish(engine)


def follow_up(engine: Engine, graph: Structure, moves: Kick) -> tuple[float, list[Move]]:
    """Climb on from a repair. A node that has come to lie above others may now be their parent."""
    climb = FollowUp.after(engine, graph, moves)
    climb.focus.update(*map(climb.graph.adjacent, climb.focus))
    return climb.finish(engine)


class Change(NamedTuple):
    """A kick with all that followed it."""

    gain: float
    moves: Kick


def pursue(engine: Engine, step: Step, graph: Structure, starts: Sequence[Kick]) -> list[Change]:
    """The outcome of a step from each start. One that was found before is used again if its nodes are as they were."""
    known = engine.findings.setdefault((step, engine.rows), {})
    keys = [(start, *(sources(graph, node) for move in start for node in move[:2])) for start in starts]
    moved, fresh = list[tuple[Any, ...]](), list[tuple[Any, ...]]()
    for key in keys:
        base, change = known.get(key, (None, None))
        if base != graph:
            holds = base and all(sources(base, node) == sources(graph, node) for node in _nodes(change.moves))
            (moved if holds and is_legal(engine.domain, graph, change.moves) else fresh).append(key)
    for key, (gain, moves) in zip(fresh, engine.each(step, graph, [key[0] for key in fresh]), strict=True):
        known[key] = graph, Change(gain, tuple(map(Move._make, moves)))
    for key, gain in zip(moved, engine.gains([(graph, known[key][1].moves) for key in moved]), strict=True):
        known[key] = graph, known[key][1]._replace(gain=gain)
    return [known[key][1] for key in keys]


def sources(graph: Structure, node: int) -> tuple[Nodes, Nodes]:
    return graph.parents[node], graph.neighbours[node]


def _nodes(moves: Sequence[Move]) -> set[int]:
    return {node for move in moves for node in move[:2]}
