"""Whether a regime set its target outright, or only nudged it."""

from math import log

import numpy as np
from numpy.polynomial.legendre import legvander

from cgsearch.support.arrays import DEGREE, Array, ranks_of, standardise
from cgsearch.tables.limits import FEWEST_ROWS
from cgsearch.tables.table import Table

MOST_ROWS = 1000  # of the control, and of the regime
UNCHANGED = 6.6  # nats; a column that is the same in both shows more once in a hundred times


def is_cut(table: Table, node: int, control: Array, regime: Array) -> bool:
    """Whether the target lost its dependence on some column that the regime left as it was. That needs no graph.

    A set column is independent of its causes, and those stay as they were; a nudged one still follows them. In
    doubt it counts as nudged, which is the more general model. For z the target's dependence on such a column in
    the control (0) and in the regime (1), the nats for a cut are

        (z₁ - z₀)² / 2 (1/n₀ + 1/n₁)  -  n₁ z₁² / 2.
    """
    seen = True if table.filled is None else ~table.filled[:, node]
    before, after = (table.values[np.flatnonzero(rows & seen)[:MOST_ROWS]] for rows in (control, regime))
    if min(len(before), len(after)) < FEWEST_ROWS or not np.ptp(before[:, node]):
        return False
    if not np.ptp(after[:, node]):
        return True
    n0, n1 = len(before), len(after)
    z0, z1 = _dependences(before, node), _dependences(after, node)
    pooled = _polynomials(np.vstack([before, after]))
    variance = 2 * (1 / n0 + 1 / n1)
    changes = np.square(pooled[:, :n0].mean(axis=1) - pooled[:, n0:].mean(axis=1)).sum(axis=1) / variance
    nats = np.maximum(z0 - z1, 0) ** 2 / variance - n1 * z1**2 / 2
    return bool(np.delete(nats, node)[np.delete(changes, node) < UNCHANGED].max(initial=0) > log(table.size * n1) / 2)


def _dependences(rows: Array, node: int) -> Array:
    """Of each column with the node: atanh √Σ r², over pairs of their polynomials, less what each r² has by chance."""
    polynomials = _polynomials(rows)
    squares = np.square(polynomials[node].T @ polynomials / len(rows))
    squares = np.where(squares * len(rows) > log(len(rows)), squares - 1 / len(rows), 0)
    return np.arctanh(np.sqrt(squares.sum(axis=(1, 2)).clip(0, 0.98)))


def _polynomials(rows: Array) -> Array:
    """Legendre's, of each column's ranks, standardised: columns by rows by degrees."""
    places = (2 * ranks_of(rows) - 1) * len(rows) / (len(rows) + 1)
    return standardise(legvander(places, DEGREE)[..., 1:]).transpose(1, 0, 2)
