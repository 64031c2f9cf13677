"""A clean, numeric table: all that regressors and scores know of the data."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.support.arrays import Array, tame
from cgsearch.tables.grouping import Grouping


@dataclass(frozen=True, eq=False)
class Table:
    """Finite values, one column for each node.

    `cgsearch.tables` sorts the columns by name and shuffles the rows into an order that depends on their values
    alone. So no result depends on the order in the file, and the first k rows are a random sample.
    """

    names: tuple[str, ...]
    values: Array
    """Rows by columns, float64, read-only. A categorical column holds the codes 0, 1, ..."""
    levels: tuple[tuple[str, ...], ...]
    """For each column, the labels of its codes; empty for a column of numbers."""
    groupings: tuple[Grouping, ...] = ()
    """The ways in which rows belong together. Without any, the rows are independent."""

    @classmethod
    def of(cls, values: Array) -> Self:
        """Columns of numbers named "0", "1", ..., in the order given."""
        size = values.shape[1]
        return cls(tuple(map(str, range(size))), values, ((),) * size)

    @property
    def rows(self) -> int:
        return len(self.values)

    @property
    def size(self) -> int:
        return len(self.names)

    def take(self, rows: slice | Array) -> Self:
        groupings = tuple(Grouping.of(grouping.codes[rows], grouping.traits) for grouping in self.groupings)
        return replace(self, values=self.values[rows], groupings=groupings)

    def without(self, nodes: Collection[int]) -> "Table":
        if not nodes:
            return self
        kept = [node for node in range(self.size) if node not in nodes]
        values = np.asfortranarray(self.values[:, kept])
        values.setflags(write=False)
        groupings = (Grouping(g.codes, tuple(kept.index(t) for t in g.traits if t in kept)) for g in self.groupings)
        return Table(tuple(self.names[n] for n in kept), values, tuple(self.levels[n] for n in kept), tuple(groupings))

    def grouping_of(self, *nodes: int) -> Grouping | None:
        """Of the groupings in which one of these nodes is a trait, that with the fewest groups."""
        if not self.groupings:
            return None
        found = [grouping for grouping in self.groupings if any(node in grouping.traits for node in nodes)]
        return min(found, key=lambda grouping: len(grouping.sizes), default=None)

    def draws(self, *nodes: int) -> int:
        """How many independent values these columns hold together: one for each row, or for each group."""
        grouping = self.grouping_of(*nodes)
        return len(grouping.sizes) if grouping else self.rows

    def by_group(self, grouping: Grouping) -> Self:
        """One row for each group: its traits, the means of its other numbers, and its first row's categories."""
        values = np.asfortranarray(self.values[grouping.firsts])
        varying = [node for node in range(self.size) if not self.levels[node] and node not in grouping.traits]
        for node in varying:
            values[:, node] = grouping.means(tame(self.column(node)))
        return replace(self, values=values, groupings=())

    def column(self, node: int) -> Array:
        return self.values[:, node]

    def design(self, nodes: Nodes) -> Array:
        """These columns as inputs to a regression, with a 0/1 column for each category but the first."""
        blocks = [
            self.values[:, [node]] == np.arange(1, len(self.levels[node])) if self.levels[node] else self.column(node)
            for node in nodes
        ]
        return np.column_stack([np.empty((self.rows, 0)), *blocks])
