"""Greedy ascent. Many climbs advance in step, so that the engine gets wide batches to spread over its workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from cgsearch.domain import Domain
from cgsearch.engine import Engine
from cgsearch.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure

LEAST_GAIN = 1e-6  # anything smaller is rounding
PARENTS_TRIED = 3  # new parents that one step tries for a node, where the score ranks them
import os

REV = int(os.environ.get("REV", 0))
SPREAD = int(os.environ.get("SPREAD", 0))


@dataclass
class Climb:
    """One ascent. It examines the nodes in `focus`, and ends when no move around them gains."""

    domain: Domain
    graph: Structure
    focus: set[int]
    scope: set[int] | None = None
    """The only nodes that may come into focus, for a local repair."""
    held: frozenset[Pair] = frozenset()
    """Pairs, in both orders, that may not change."""
    order: Sequence[int] | None = None
    """Each node's place in an order that new arrows must follow."""
    link_candidates: dict[int, list[int]] | None = None
    """For each node, those worth linking it to. By default, all."""
    gain: float = 0.0
    moves: list[Move] = field(default_factory=list)

    def proposals(self, prospects: dict[int, list[float] | None]) -> list[Move]:
        """The legal moves worth scoring around the nodes in focus."""
        moves: dict[Move, None] = {}
        for node in sorted(self.focus):
            adjacent = self.graph.adjacent(node)
            moves |= dict.fromkeys(filter(self._admits, self._changes(node, adjacent, prospects[node])))
            moves |= dict.fromkeys(self._new_parents(node, adjacent, prospects[node]))
            moves |= dict.fromkeys(filter(self._admits, self._new_links(node, adjacent)))
        return list(moves)

    def step(self, moves: Sequence[Move], gains: Sequence[float]) -> None:
        """Make each move that gains, unless a better one touches the same nodes. Then examine those nodes again."""
        contested: set[int] = set()
        ranked = sorted(zip(gains, moves, strict=True), key=lambda scored: (-round(scored[0], 7), scored[1]))
        start = self.graph
        for gain, move in ranked:
            if gain < LEAST_GAIN:
                break
            touched = start.touched([move])
            if contested.isdisjoint(touched) and self.domain.admits(self.graph, move):
                self.graph = self.graph.apply(move)
                self.gain += gain
                self.moves.append(move)
            contested |= touched
        self.focus = contested if self.scope is None else contested & self.scope

    def _changes(self, node: int, adjacent: set[int], prospects: list[float] | None) -> Iterator[Move]:
        for other in sorted(adjacent):
            a, b = sorted((node, other))
            current = self.graph.marks(a, b)
            for marks in self.domain.space.marks:
                if marks != current:
                    if not REV and self.scope is not None and marks & ~current & ~LINK and current & ~LINK:
                        continue
                    yield Move(a, b, marks)

    def _new_parents(self, node: int, adjacent: set[int], prospects: list[float] | None) -> Iterator[Move]:
        if prospects is None:
            candidates, most = list(range(self.graph.size)), None
        else:
            candidates = [other for other, hope in enumerate(prospects) if hope > 0]
            candidates.sort(key=prospects.__getitem__, reverse=True)
            most = PARENTS_TRIED
        moves = (
            Move(other, node, FORWARD) if other < node else Move(node, other, BACKWARD)
            for other in candidates
            if other != node and other not in adjacent
        )
        return islice(filter(self._admits, moves), most)

    def _new_links(self, node: int, adjacent: set[int]) -> Iterator[Move]:
        if LINK in self.domain.space.marks:
            others = range(self.graph.size) if self.link_candidates is None else self.link_candidates.get(node, ())
            for other in others:
                if other != node and other not in adjacent:
                    yield Move(min(node, other), max(node, other), LINK)

    def _admits(self, move: Move) -> bool:
        a, b, marks = move
        if (a, b) in self.held or (self.order and marks & (BACKWARD if self.order[a] < self.order[b] else FORWARD)):
            return False
        return self.domain.admits(self.graph, move)


def advance(engine: Engine, climbs: Sequence[Climb]) -> list[Climb]:
    """Take one step in each climb. Return those that have further to go."""
    families = [climb.graph.family(node) for climb in climbs for node in sorted(climb.focus)]
    prospects = iter(engine.parent_prospects(families))
    proposals = [climb.proposals({node: next(prospects) for node in sorted(climb.focus)}) for climb in climbs]
    changes = [(climb.graph, [move]) for climb, moves in zip(climbs, proposals, strict=True) for move in moves]
    gains = iter(engine.gains(changes))
    for climb, moves in zip(climbs, proposals, strict=True):
        climb.step(moves, list(islice(gains, len(moves))))
    return [climb for climb in climbs if climb.focus]


def ascend(engine: Engine, domain: Domain, graph: Structure, order: Sequence[int] | None = None) -> Structure:
    """Climb until no move anywhere gains. Each graph on the way is ranked, so a stopped search loses nothing."""
    while True:
        climb = Climb(domain, graph, set(range(graph.size)), order=order)
        if LINK in domain.space.marks and (pairs := engine.link_prospects(graph)) is not None:
            climb.link_candidates = {}
            for a, b in pairs:
                climb.link_candidates.setdefault(a, []).append(b)
                climb.link_candidates.setdefault(b, []).append(a)
        while climb.focus:
            engine.scores([climb.graph])
            advance(engine, [climb])
        if not climb.moves:
            return graph
        graph = climb.graph
