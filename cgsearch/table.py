"""A clean, numeric table: all that regressors and scores know of the data."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cgsearch.arrays import Array
from cgsearch.structure import Nodes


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
        return replace(self, values=self.values[rows])

    def column(self, node: int) -> Array:
        return self.values[:, node]

    def design(self, nodes: Nodes) -> Array:
        """These columns as inputs to a regression, with a 0/1 column for each category but the first."""
        blocks = [
            self.values[:, [node]] == np.arange(1, len(self.levels[node])) if self.levels[node] else self.column(node)
            for node in nodes
        ]
        return np.column_stack([np.empty((self.rows, 0)), *blocks])
