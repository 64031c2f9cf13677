"""The graphs that one search may visit: the one legality check."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import combinations
from math import comb
from typing import NamedTuple, Self

import numpy as np

from cgsearch.rules import Rules
from cgsearch.spaces.base import Space
from cgsearch.structure import Move, Pair, Structure

COUNTLESS = 10**30  # an estimate stops here
MOST_NODES_COUNTED = 100  # the formulas' integers have size² bits
STEPS_PER_ESTIMATE = 10_000
MOST_LISTED = 50_000
MOST_NODES_UNIFORM = 5


class Count(NamedTuple):
    graphs: int
    exact: bool

    def __str__(self) -> str:
        if self.exact and self.graphs < 10**15:
            return f"{self.graphs:,}"
        if self.exact:
            return f"{Decimal(self.graphs):.1e}"
        return f"{'over' if self.graphs == COUNTLESS else 'roughly'} {self.graphs:.0e}"


@dataclass(frozen=True)
class Domain:
    """A space on `size` nodes, narrowed by background knowledge."""

    space: Space
    size: int
    rules: Rules = field(default_factory=Rules)

    def start(self) -> Structure:
        """The graph of the required edges alone."""
        return Structure.of(self.size).apply(*(Move(*pair, marks) for pair, marks in self.rules.required.items()))

    def contains(self, graph: Structure) -> bool:
        return (
            self.space.contains(graph)
            and all(graph.marks(*pair) in self.space.marks for pair in graph.pairs)
            and self.rules.hold(graph)
        )

    def admits(self, graph: Structure, move: Move) -> bool:
        """Whether a member stays one after a move."""
        return move.marks in self.space.marks and self.rules.admit(graph, move) and self.space.admits(graph, move)

    def moves(self, graph: Structure, pairs: Iterable[Pair] | None = None) -> Iterator[Move]:
        """The changes to one pair (by default, any pair) that keep a member a member."""
        for a, b in combinations(range(self.size), 2) if pairs is None else pairs:
            current = graph.marks(a, b)
            for marks in self.space.marks:
                if marks != current and self.admits(graph, move := Move(a, b, marks)):
                    yield move

    def stages(self) -> list[Self]:
        """The spaces to climb through first, under the same knowledge. Those that it leaves empty are skipped."""
        stages = (replace(self, space=space) for space in self.space.stages())
        return [stage for stage in stages if stage.contains(stage.start())]

    def enumerate(self) -> Iterator[Structure]:
        """Every member, once, by choosing the marks of one pair after another."""
        pairs = list(self._open_pairs())
        pending = [(self.start(), 0)]
        while pending:
            graph, depth = pending.pop()
            if depth < len(pairs):
                pending += [(choice, depth + 1) for choice in reversed(self._choices(graph, pairs[depth]))]
            elif self.space.hereditary or self.contains(graph):
                yield graph

    def count(self) -> Count:
        """How many graphs `enumerate` visits: by the space's formula, or else estimated in a moment.

        The estimate follows a random sample of `enumerate`'s partial graphs, and multiplies their mean numbers of
        choices. For a space that is not hereditary it includes the non-members, which must be visited too.
        """
        if self.rules == Rules() and self.size <= MOST_NODES_COUNTED and (known := self.space.count(self.size)):
            return Count(known, exact=True)
        rng, width = np.random.default_rng(0), 1 + STEPS_PER_ESTIMATE // (1 + comb(self.size, 2))
        kept, estimate = [self.start()], 1.0
        for pair in self._open_pairs():
            choices = [choice for graph in kept for choice in self._choices(graph, pair)]
            estimate *= len(choices) / len(kept)
            if estimate >= COUNTLESS:
                return Count(COUNTLESS, exact=False)
            kept = [choices[place] for place in rng.permutation(len(choices))[:width]]
        return Count(round(estimate), exact=False)

    def sample(self, draws: int, rng: np.random.Generator) -> Iterator[Structure]:
        """Independent random members: uniform if there are up to five nodes or up to 50,000 graphs, else sparse.

        A sparse draw starts from the required edges and tries k changes, k uniform from 1 to 3 · size. Each gives a
        uniform pair uniform marks, and is kept if the graph stays a member.
        """
        if self.count().graphs <= MOST_LISTED:
            members = list(self.enumerate())
            return (members[rng.integers(len(members))] for _ in range(draws))
        draw = self._draw_by_rejection if self.size <= MOST_NODES_UNIFORM else self._draw_sparse
        start, pairs = self.start(), list(self._open_pairs())
        return (draw(start, pairs, rng) for _ in range(draws))

    def _options(self, pair: Pair) -> list[Move]:
        return [Move(*pair, marks) for marks in self.space.marks if self.rules.allow(*pair, marks)]

    def _open_pairs(self) -> Iterator[Pair]:
        """The pairs that knowledge has not settled."""
        return (pair for pair in combinations(range(self.size), 2) if len(self._options(pair)) > 1)

    def _choices(self, graph: Structure, pair: Pair) -> list[Structure]:
        """The graph with each of a pair's marks, but for those that can lead to no member."""
        if self.space.hereditary:
            return [graph, *map(graph.apply, self.moves(graph, [pair]))]
        return [*map(graph.apply, self._options(pair))]

    def _draw_by_rejection(self, start: Structure, pairs: list[Pair], rng: np.random.Generator) -> Structure:
        options = [self._options(pair) for pair in pairs]
        while True:
            shares = rng.random(len(pairs)).tolist()
            graph = start.apply(*(moves[int(share * len(moves))] for moves, share in zip(options, shares, strict=True)))
            if self.contains(graph):
                return graph

    def _draw_sparse(self, graph: Structure, pairs: list[Pair], rng: np.random.Generator) -> Structure:
        changes = rng.integers(1, 3 * self.size, endpoint=True)
        for place, marks in rng.integers([len(pairs), len(self.space.marks)], size=(changes, 2)).tolist():
            a, b = pairs[place]
            if self.admits(graph, move := Move(a, b, self.space.marks[marks])):
                graph = graph.apply(move)
        return graph
