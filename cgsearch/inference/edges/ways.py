"""How probable each way of joining each pair is, from the rivals of the best graph."""

from collections import defaultdict
from math import exp, fsum
from typing import NamedTuple

from cgsearch.graphs.rules import mirrored
from cgsearch.graphs.structure import Move, Pair, Structure


class Way(NamedTuple):
    log_odds: float
    """Against it, beside the way of the best graph."""
    reason: str = ""
    """Why it cannot be ruled out, if that is more than a close rival."""


class Ways:
    """Each way of joining a pair stands or falls with the best case for it: P ∝ exp(-log odds against it)."""

    def __init__(self, graph: Structure) -> None:
        self.graph = graph
        self._others = defaultdict[Pair, dict[int, Way]](dict)

    def consider(self, move: Move, way: Way) -> None:
        a, b, marks = move if move.a < move.b else (move.b, move.a, mirrored(move.marks))
        self._others[a, b][marks] = min(way, self._others[a, b].get(marks, way))

    def others(self, a: int, b: int) -> dict[int, Way]:
        """The ways of joining (a, b) that the best graph passes over, by their marks."""
        if a > b:
            return {mirrored(marks): way for marks, way in self.others(b, a).items()}
        return self._others.get((a, b), {})

    def probability(self, edge: Move) -> float:
        """That the pair has this mark, alone or in a bow."""
        odds = {marks: exp(-way.log_odds) for marks, way in self.others(edge.a, edge.b).items()}
        odds[self.graph.marks(edge.a, edge.b)] = 1.0
        return fsum(share for marks, share in odds.items() if marks & edge.marks) / fsum(odds.values())

    @property
    def pairs(self) -> list[Pair]:
        """Those that are joined in the best graph or in a rival."""
        return sorted({*self._others, *self.graph.pairs})
