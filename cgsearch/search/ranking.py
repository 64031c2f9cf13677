"""The best graphs that a search has seen."""

from bisect import insort
from typing import NamedTuple

from cgsearch.graphs.structure import Pair, Structure

DIGITS = 7  # scores that agree to this many decimals are tied: what is left is rounding


class Scored(NamedTuple):
    graph: Structure
    score: float

    def order(self) -> tuple[float, int, list[Pair], list[Pair]]:
        """Best first. Ties go to fewer edges, then by name, since nodes are numbered in the order of their names."""
        return -round(self.score, DIGITS), self.graph.edge_count, self.graph.arrows, self.graph.links


class Ranking:
    def __init__(self, length: int = 10) -> None:
        self.length = length
        self.entries: list[Scored] = []

    def wants(self, score: float) -> bool:
        return len(self.entries) < self.length or round(score, DIGITS) >= round(self.entries[-1].score, DIGITS)

    def add(self, entry: Scored) -> None:
        if all(entry.graph != other.graph for other in self.entries):
            insort(self.entries, entry, key=Scored.order)
            del self.entries[self.length :]
