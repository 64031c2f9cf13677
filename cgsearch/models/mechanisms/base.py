"""What a mechanism is."""

from typing import NamedTuple, Protocol

import numpy as np

from cgsearch.models.mechanisms.normals import Normals
from cgsearch.support.arrays import Array, normal_scores
from cgsearch.tables.table import Table


class Mechanism(Protocol):
    """A node's value as a rising function of a standard normal noise, given its parents. It reads whole rows."""

    def value(self, rows: Array, noise: Array) -> Array: ...

    def noise(self, rows: Array) -> Normals:
        """The noises that give each row's value. A rounded number or a category has a whole interval of them."""

    def log_unit(self, rows: Array) -> Array | float:
        """What turns the log chance of that interval into the value's log density, where it has a density."""


class Fitted(NamedTuple):
    """What a search needs to know of a mechanism's fit."""

    nats: float
    """The log marginal likelihood."""
    bounds: Array
    """Of the noise in each row that counts."""
    sharpness: float
    """The share of the noise's variance that the values reveal."""
    scores: tuple[Array | None, ...]
    """The expected noise at unit variance: of each row, and then of each group in each grouping. None at a level that
    is finer than the node's own. Rows that do not count have 0."""
    curved: bool
    """Whether it spends more parameters than straight lines would need."""
    ridges: Array | None = None
    """For the features of each parent in turn, the prior's precision as a number of rows."""
    surprises: Array | None = None
    """For a category, further directions in which rows stray from their chances."""
    shifts: tuple[int, ...] = ()
    """The codes of the regimes in which it differs."""


def at_levels(table: Table, node: int, noise: Array, shared: Array) -> tuple[Array | None, ...]:
    """`Fitted.scores`, from the noise of the rows that count, and from errors that still hold what groups share."""
    own, rows = table.grouping_of(node), table.rows_of(node)

    def spread_out(values: Array) -> Array:
        if len(values) == table.rows:
            return values
        filled = np.zeros(table.rows)
        filled[rows] = values
        return filled

    each_row = spread_out(noise).copy()
    scores: list[Array | None] = [None if own else each_row]
    for grouping in table.groupings:
        each_row[grouping.firsts] = 0  # a group's first row cannot tell its own noise from the group's
        if grouping is own:
            scores.append(grouping.sums(spread_out(noise)))
        elif own and len(grouping.sizes) >= len(own.sizes):
            scores.append(None)
        else:
            counts = np.maximum(grouping.sums(spread_out(np.ones(len(noise)))), 1)
            scores.append(normal_scores(grouping.sums(spread_out(shared - shared.mean())) / counts))
    return tuple(None if level is None else _unit(level) for level in scores)


def _unit(values: Array) -> Array:
    return (values / np.sqrt(values @ values / len(values) + 1e-300)).astype(np.float32)
