"""Rows that come in groups, such as the visits of one patient or the districts of one town."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.support.arrays import Array


@dataclass(frozen=True, eq=False)
class Grouping:
    codes: Array
    """For each row, its group. The groups are numbered by their first rows, so they too are in a random order."""
    traits: Nodes
    """The columns that describe a group, and so repeat one value in all its rows."""

    @classmethod
    def of(cls, labels: Array, traits: Nodes) -> Self:
        _, firsts, codes = np.unique(labels, return_index=True, return_inverse=True)
        return cls(firsts.argsort().argsort()[codes], traits)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes)

    @cached_property
    def order(self) -> Array:
        """The rows, group by group."""
        return self.codes.argsort(kind="stable")

    @cached_property
    def places(self) -> Array:
        """Where each row stands in `order`."""
        return self.order.argsort()

    @cached_property
    def starts(self) -> Array:
        """Where each group begins in `order`."""
        return self.sizes.cumsum() - self.sizes

    @property
    def firsts(self) -> Array:
        """Each group's first row."""
        return self.order[self.starts]

    def sums(self, values: Array) -> Array:
        """Each group's sum, along the last axis."""
        return np.add.reduceat(values[..., self.order], self.starts, axis=-1)

    def means(self, values: Array) -> Array:
        return self.sums(values) / self.sizes

    def earlier(self, values: Array) -> Array:
        """For each row, the sum over the rows of its group that come before it, along the last axis."""
        ordered = values.take(self.order, axis=-1)
        steps = ordered.copy()  # each group's last row takes the running sum back to zero, which keeps it precise
        steps[..., self.starts + self.sizes - 1] -= np.add.reduceat(ordered, self.starts, axis=-1)
        ordered[..., 0] = 0
        steps[..., :-1].cumsum(axis=-1, out=ordered[..., 1:])
        return ordered.take(self.places, axis=-1)
