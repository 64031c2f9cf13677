"""Background knowledge as the search sees it, on numbered nodes."""

from dataclasses import dataclass, field

from cgsearch.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure


@dataclass(frozen=True)
class Rules:
    """Marks that a pair must not have and must have. Both maps hold each pair in both orders."""

    forbidden: dict[Pair, int] = field(default_factory=dict)
    required: dict[Pair, int] = field(default_factory=dict)
    max_parents: int | None = None

    def allow(self, a: int, b: int, marks: int) -> bool:
        required = self.required.get((a, b), 0)
        return marks & required == required and not marks & self.forbidden.get((a, b), 0)

    def admit(self, graph: Structure, move: Move) -> bool:
        """Whether a graph that obeys the rules still does after a move."""
        a, b, marks = move
        added = marks & ~graph.marks(a, b) & ~LINK
        if added and len(graph.parents[b if added == FORWARD else a]) == self.max_parents:
            return False
        return self.allow(a, b, marks)

    def hold(self, graph: Structure) -> bool:
        if self.max_parents is not None and any(len(parents) > self.max_parents for parents in graph.parents):
            return False
        return all(self.allow(a, b, graph.marks(a, b)) for a, b in [*graph.pairs, *self.required])


def mirrored(marks: int) -> int:
    """The same marks, read from the other node."""
    return marks & LINK | BACKWARD * bool(marks & FORWARD) | FORWARD * bool(marks & BACKWARD)
