"""Background knowledge as the search sees it, on numbered nodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure
from cgsearch.support.arrays import Array

Block = tuple[Sequence[int] | Array, Sequence[int] | Array, int]
"""The same marks between each of some nodes and each of some others."""


@dataclass(frozen=True)
class Rules:
    """Marks that a pair must not have and must have, each pair in both orders. Build them with `Rules.of`."""

    forbidden: tuple[bytes, ...] = ()
    """`forbidden[a][b]`, or empty if nothing is. A byte a pair, since tiers forbid half of all arrows."""
    required: dict[Pair, int] = field(default_factory=dict)
    max_parents: int | None = None

    @classmethod
    def of(
        cls, size: int, forbidden: Iterable[Block] = (), required: Iterable[Move] = (), max_parents: int | None = None
    ) -> Self:
        """`Rules.of(3, forbidden=[([1, 2], [0], FORWARD)], required=[Move(1, 2, LINK)])` makes node 0 a root."""
        banned = np.zeros((size, size), np.uint8)
        for these, those, marks in forbidden:
            rows, columns = np.asarray(these, int)[:, None], np.asarray(those, int)
            banned[rows, columns] |= marks
            banned[columns, rows] |= mirrored(marks)
        needed: dict[Pair, int] = {}
        for a, b, marks in required:
            needed[a, b] = needed.get((a, b), 0) | marks
            needed[b, a] = mirrored(needed[a, b])
        return cls(tuple(map(bytes, banned)) if banned.any() else (), dict(sorted(needed.items())), max_parents)

    def narrowed(self, size: int, forbidden: Iterable[Block] = (), required: Iterable[Move] = ()) -> Self:
        """These rules and some more, on `size` nodes. Nodes past those that the rules know start without any."""
        known = np.array([list(row) for row in self.forbidden], int).reshape(len(self.forbidden), len(self.forbidden))
        blocks = [([a], np.flatnonzero(row & mark), mark) for a, row in enumerate(known) for mark in (FORWARD, LINK)]
        moves = [Move(*pair, marks) for pair, marks in self.required.items()]
        return self.of(size, [*blocks, *forbidden], [*moves, *required], self.max_parents)

    def allow(self, a: int, b: int, marks: int) -> bool:
        if self.forbidden and marks & self.forbidden[a][b]:
            return False
        return not (self.required and self.required.get((a, b), 0) & ~marks)

    def admit(self, graph: Structure, move: Move) -> bool:
        """Whether a graph that obeys the rules still does after a move."""
        a, b, marks = move
        if (most := self.max_parents) is not None:
            if marks & FORWARD and len(graph.parents[b]) >= most and a not in graph.parents[b]:
                return False
            if marks & BACKWARD and len(graph.parents[a]) >= most and b not in graph.parents[a]:
                return False
        return self.allow(a, b, marks)

    def hold(self, graph: Structure) -> bool:
        if self.max_parents is not None and any(len(parents) > self.max_parents for parents in graph.parents):
            return False
        pairs = [*(graph.pairs if self.forbidden else ()), *self.required]
        return all(self.allow(a, b, graph.marks(a, b)) for a, b in pairs)


def mirrored(marks: int) -> int:
    """The same marks, read from the other node."""
    return marks & LINK | BACKWARD * bool(marks & FORWARD) | FORWARD * bool(marks & BACKWARD)
