"""A clean, numeric table: all that regressors and scores know of the data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from cgsearch.graphs.structure import Nodes, Pair
from cgsearch.support.arrays import Array, read_only
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.timeline import Input, Timeline

Rows = slice | Array
ALL_ROWS = slice(None)


class Regime(NamedTuple):
    """The input that says under which conditions a row was taken. Its code 0 is the control."""

    node: int
    cut: tuple[Pair, ...] = ()
    """The known targets (code, node) that were set outright. Those rows do not count for them."""
    nudged: tuple[Pair, ...] = ()
    """The other known targets."""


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
    inputs: Nodes = ()
    """The columns that may be parents, but have no mechanism of their own."""
    weights: Array | None = None
    """Rows by columns, true where a row counts for that column's mechanism. With None, all do."""
    filled: Array | None = None
    """Rows by columns, true where a cell was blank and holds a drawn value. With None, all were seen."""
    regime: Regime | None = None
    timeline: Timeline | None = None
    """Where each row lies in time, if the table is a series."""
    timed: tuple[Input, ...] = ()
    """The inputs that stand for its past, trend and seasons."""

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

    def take(self, rows: Rows) -> Self:
        groupings = tuple(Grouping.of(grouping.codes[rows], grouping.traits) for grouping in self.groupings)
        timeline = self.timeline and self.timeline.take(rows)
        return replace(self, values=self.values[rows], groupings=groupings, timeline=timeline, **self._masks(rows))

    def _masks(self, *index: Any) -> dict[str, Any]:
        """This part of `weights` and of `filled`."""
        masks = {"weights": self.weights, "filled": self.filled}
        return {name: mask[index] for name, mask in masks.items() if mask is not None}

    @property
    def units(self) -> Grouping:
        """The sets of rows that are independent of each other: the widest groups, blocks of time, or single rows."""
        if self.groupings:
            return min(self.groupings, key=lambda grouping: len(grouping.sizes))
        return Grouping.of(self.timeline.blocks if self.timeline else np.arange(self.rows), ())

    def resample(self, rows: int, rng: np.random.Generator) -> Self:
        """This many of the rows, drawn as whole `units`."""
        units = self.units
        turns = rng.permutation(len(units.sizes))[units.codes]
        return self.take(np.sort(turns.argsort(kind="stable")[:rows]))

    def without(self, nodes: Collection[int]) -> "Table":
        if not nodes:
            return self
        kept = [node for node in range(self.size) if node not in nodes]

        def renumbered(nodes: Nodes) -> Nodes:
            return tuple(kept.index(node) for node in nodes if node in kept)

        return replace(
            self,
            names=tuple(self.names[node] for node in kept),
            values=read_only(self.values[:, kept]),
            levels=tuple(self.levels[node] for node in kept),
            groupings=tuple(Grouping(each.codes, renumbered(each.traits)) for each in self.groupings),
            inputs=renumbered(self.inputs),
            regime=None,
            **self._masks(ALL_ROWS, kept),
        )

    def with_columns(self, columns: Mapping[str, Array], levels: Sequence[tuple[str, ...]] = ()) -> Self:
        """With these as further nodes, after the others. Without `levels`, they are numbers."""
        added = [(0, 0), (0, len(columns))]
        return replace(
            self,
            names=(*self.names, *columns),
            values=read_only(np.column_stack([self.values, *columns.values()])),
            levels=(*self.levels, *(levels or [()] * len(columns))),
            weights=None if self.weights is None else np.pad(self.weights, added, constant_values=True),
            filled=None if self.filled is None else np.pad(self.filled, added, constant_values=False),
        )

    def share_seen(self, *nodes: int) -> float:
        """Of the rows, those in which none of these columns was filled."""
        return 1.0 if self.filled is None else 1 - float(self.filled[:, nodes].any(axis=1).mean())

    def grouping_of(self, *nodes: int) -> Grouping | None:
        """Of the groupings in which one of these nodes is a trait, that with the fewest groups."""
        if not self.groupings:
            return None
        found = [grouping for grouping in self.groupings if any(node in grouping.traits for node in nodes)]
        return min(found, key=lambda grouping: len(grouping.sizes), default=None)

    def rows_of(self, node: int) -> Rows:
        """The rows that count for a node: those of weight 1, and for a trait only the first of those in each group."""
        rows = None if self.weights is None or self.weights[:, node].all() else np.flatnonzero(self.weights[:, node])
        if grouping := self.grouping_of(node):
            return grouping.firsts if rows is None else rows[Grouping.of(grouping.codes[rows], ()).firsts]
        return ALL_ROWS if rows is None else rows

    def column(self, node: int) -> Array:
        return self.values[:, node]

    def design(self, nodes: Nodes) -> Array:
        """These columns as inputs to a regression, with a 0/1 column for each category but the first."""
        blocks = [
            self.values[:, [node]] == np.arange(1, len(self.levels[node])) if self.levels[node] else self.column(node)
            for node in nodes
        ]
        return np.column_stack([np.empty((self.rows, 0)), *blocks])
