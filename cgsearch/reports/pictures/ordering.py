"""The order of the nodes within each layer of a picture, chosen so that few edges cross."""

from bisect import bisect, insort
from collections.abc import Sequence
from itertools import product
from operator import itemgetter
from statistics import fmean

import numpy as np

from cgsearch.graphs.structure import Pair

EFFORT = 40_000  # places times sweeps that the search for an order may spend
SWEEPS = 8
MOST_STARTS = 30


def order_layers(layer: list[int], steps: list[Pair]) -> list[list[int]]:
    """Each layer from left to right: the least tangled order met in sweeps from several random starts."""
    order, rng = _Order(layer, steps), np.random.default_rng(0)
    least, best = np.inf, order.rows
    for _ in range(np.clip(EFFORT // (SWEEPS * len(layer)), 1, MOST_STARTS)):
        for row in order.rows:
            order.sort(row, rng.random(len(row)).tolist())
        for sweep in range(SWEEPS):
            order.sweep(downward=sweep % 2 == 0)
            if (tangle := order.tangle()) < least:
                least, best = tangle, [row.copy() for row in order.rows]
            if least == 0:
                return best
    return best


class _Order:
    """The nodes of each layer from left to right."""

    def __init__(self, layer: list[int], steps: list[Pair]) -> None:
        self.above, self.below, self.beside = ([list[int]() for _ in layer] for _ in range(3))
        for a, b in steps + [step[::-1] for step in steps]:
            (self.above if layer[b] < layer[a] else self.below if layer[b] > layer[a] else self.beside)[a].append(b)
        self.rows = [list[int]() for _ in range(max(layer) + 1)]
        for node, level in enumerate(layer):
            self.rows[level].append(node)
        self.place = [0.0] * len(layer)

    def sort(self, row: list[int], keys: Sequence[float]) -> None:
        row[:] = [node for _, node in sorted(zip(keys, row, strict=True), key=itemgetter(0))]
        for index, node in enumerate(row):
            self.place[node] = index - len(row) / 2

    def sweep(self, downward: bool) -> None:
        """Sort each layer by the mean place of its nodes' neighbours, then swap pairs while that uncrosses edges."""
        guides = self.above if downward else self.below
        for row in self.rows if downward else self.rows[::-1]:
            pulls = ((guides[node] or [node]) + self.beside[node] for node in row)
            self.sort(row, [fmean(self.place[other] for other in pull) for pull in pulls])
        for row in self.rows * 3:
            for at in range(len(row) - 1):
                a, b = row[at : at + 2]
                if self._gain_from_swap(a, b) > 0:
                    row[at : at + 2], self.place[a], self.place[b] = (b, a), self.place[b], self.place[a]

    def tangle(self) -> float:
        """The crossings, and the places that edges within a layer must pass."""
        place = self.place
        crossed = sum(crossings([(place[a], place[b]) for a in row for b in self.below[a]]) for row in self.rows)
        return crossed + sum(abs(place[a] - place[b]) - 1 for a, others in enumerate(self.beside) for b in others) / 2

    def _gain_from_swap(self, a: int, b: int) -> int:
        """For a just left of b."""
        ends = [*product(self.above[a], self.above[b]), *product(self.below[a], self.below[b])]
        ends += [(x, b) for x in self.beside[a]] + [(a, y) for y in self.beside[b]]
        return sum((self.place[x] > self.place[y]) - (self.place[x] < self.place[y]) for x, y in ends)


def crossings(segments: list[tuple[float, float]]) -> int:
    """How many pairs cross among segments (top, bottom) between two layers."""
    ends, total = list[float](), 0
    for _, end in sorted(segments):
        total += len(ends) - bisect(ends, end)
        insort(ends, end)
    return total
