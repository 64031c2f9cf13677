"""Greedy ascent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from typing import ClassVar

from cgsearch.graphs.domain import Domain
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure
from cgsearch.scores.base import Prospects
from cgsearch.search.engine import Engine
from cgsearch.search.ranking import DIGITS

LEAST_GAIN = 1e-6  # anything smaller is rounding
LARGEST_LEAP = 4


@dataclass
class Climb:
    """One ascent. It examines the nodes in `focus`, and ends when no move around them gains."""

    domain: Domain
    graph: Structure
    focus: set[int]
    link_candidates: dict[int, list[int]] | None = None
    """For each node, those worth linking it to. By default, all."""
    order: Sequence[int] | None = None
    """Each node's place in an order that new arrows must follow."""
    gain: float = 0.0
    moves: list[Move] = field(default_factory=list)
    parents_tried: ClassVar[int] = 3
    """New ones for a node in one step, where the score ranks them."""

    @property
    def floor(self) -> float:
        """The least that a new parent must promise."""
        return -inf

    def proposals(self, prospects: dict[int, Prospects | None]) -> list[Move]:
        """The legal moves worth scoring around the nodes in focus."""
        moves: list[Move] = []
        for node in sorted(self.focus):
            adjacent = self.graph.adjacent(node)
            moves += filter(self.admits, self.changes(node, adjacent))
            moves += self.new_parents(node, adjacent, prospects[node], self.parents_tried)
            moves += filter(self.admits, self._new_links(node, adjacent))
        return list(dict.fromkeys(moves))

    def changes(self, node: int, adjacent: set[int]) -> Iterator[Move]:
        """The other ways to join a node to those that it is joined to."""
        for other in sorted(adjacent):
            a, b = (node, other) if node < other else (other, node)
            current = self.graph.marks(a, b)
            yield from (Move(a, b, marks) for marks in self.domain.space.marks if marks != current)

    def admits(self, move: Move) -> bool:
        a, b, marks = move
        if self.order and marks & (BACKWARD if self.order[a] < self.order[b] else FORWARD):
            return False
        return self.domain.admits(self.graph, move)

    def choose(self, moves: Sequence[Move], gains: Sequence[float]) -> dict[Move, float]:
        """Each move that gains, best first, unless a better one touches the same nodes. Those nodes come into focus."""
        chosen, contested, graph = {}, set[int](), self.graph
        gaining = [(gain, move) for gain, move in zip(gains, moves, strict=True) if gain > LEAST_GAIN]
        for gain, move in sorted(gaining, key=lambda scored: (-round(scored[0], DIGITS), scored[1])):
            touched = self.graph.touched([move])
            if contested.isdisjoint(touched) and self.domain.admits(graph, move):
                chosen[move], graph = gain, graph.apply(move)
            contested |= touched
        self.focus = contested
        return chosen

    def make(self, moves: Sequence[Move], gain: float) -> None:
        self.graph = self.graph.apply(*moves)
        self.gain += gain
        self.moves += moves

    def new_parents(self, node: int, adjacent: set[int], prospects: Prospects | None, most: int) -> Iterator[Move]:
        floor = self.floor
        candidates = range(self.graph.size) if prospects is None else [n for n, hope in prospects if hope >= floor]
        moves = (
            Move(other, node, FORWARD) if other < node else Move(node, other, BACKWARD)
            for other in candidates
            if other != node and other not in adjacent
        )
        return islice(filter(self.admits, moves), None if prospects is None else most)

    def _new_links(self, node: int, adjacent: set[int]) -> Iterator[Move]:
        if LINK in self.domain.space.marks:
            others = range(self.graph.size) if self.link_candidates is None else self.link_candidates.get(node, ())
            for other in others:
                if other != node and other not in adjacent:
                    yield Move(min(node, other), max(node, other), LINK)


def advance(engine: Engine, climb: Climb) -> None:
    """Take one step."""
    nodes = sorted(climb.focus)
    prospects = engine.parent_prospects(list(map(climb.graph.family, nodes)))
    moves = climb.proposals(dict(zip(nodes, prospects, strict=True)))
    if chosen := climb.choose(moves, engine.gains([(climb.graph, [move]) for move in moves])):
        best = next(iter(chosen))
        # Gains do not add under a score with terms for pairs of nodes.
        together = engine.gains([(climb.graph, list(chosen))])[0] if len(chosen) > 1 else chosen[best]
        climb.make(*(([*chosen], together) if together >= chosen[best] else ([best], chosen[best])))


def ascend(
    engine: Engine, domain: Domain, graph: Structure, order: Sequence[int] | None = None, ranked: bool = True
) -> Structure:
    """Climb until no move anywhere gains. Each graph on the way is ranked, so a stopped search loses nothing."""
    while True:
        engine.scores([graph] * ranked)  # its fits are made side by side, before one question needs them all
        climb = Climb(domain, graph, set(range(graph.size)), order=order)
        if LINK in domain.space.marks and (pairs := engine.link_prospects(graph)) is not None:
            climb.link_candidates = dict(enumerate(map(list, Structure.of(graph.size, links=pairs).neighbours)))
        while climb.focus:
            advance(engine, climb)
            engine.scores([climb.graph] * ranked)
        if not climb.moves:
            leap(engine, climb)
        if not climb.moves:
            return graph
        graph = climb.graph


def leap(engine: Engine, climb: Climb) -> None:
    """Give a node its few likeliest new parents at once, where that gains though none of them does alone."""
    graph, teams = climb.graph, []
    for node, prospects in enumerate(engine.parent_prospects(list(map(graph.family, range(graph.size))))):
        if prospects is not None:
            moves = list(climb.new_parents(node, graph.adjacent(node), prospects, LARGEST_LEAP))
            teams += [moves[:size] for size in range(2, len(moves) + 1)]
    gains = engine.gains([(graph, moves) for moves in teams])
    for gain, moves in sorted(zip(gains, teams, strict=True), key=lambda scored: -round(scored[0], DIGITS)):
        if gain > LEAST_GAIN and climb.domain.contains(graph.apply(*moves)):
            climb.make(moves, gain)
            break
