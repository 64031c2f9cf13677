"""The graphs that one search may visit: the one legality check."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Self

import numpy as np

from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces import census
from cgsearch.graphs.spaces.base import Space
from cgsearch.graphs.structure import Move, Pair, Structure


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

    def first_stage(self) -> Self:
        return [*self.stages(), self][0]

    def enumerate(self) -> Iterator[Structure]:
        """Every member, once."""
        return census.members(self)

    def count(self) -> census.Count:
        """How many graphs `enumerate` visits, exactly or by a quick estimate."""
        return census.count(self)

    def sample(self, draws: int, rng: np.random.Generator) -> Iterator[Structure]:
        """Random members: uniform up to five nodes, and sparse beyond. See `census.sample`."""
        return census.sample(self, draws, rng)
