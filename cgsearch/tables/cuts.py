"""Whether a regime set its target outright, or only nudged it."""

from math import log

import numpy as np
from scipy.stats import rankdata

from cgsearch.support.arrays import DEGREE, Array, standardise
from cgsearch.tables.limits import FEWEST_ROWS
from cgsearch.tables.table import Table

MOST_ROWS = 1000  # of the control, and of the regime


def is_cut(table: Table, node: int, control: Array, regime: Array) -> bool:
    """Whether the target lost its dependence on some column that the regime left as it was. That needs no graph.

    A set column is independent of its causes, and those stay as they were; a nudged one still follows them. In
    doubt it counts as nudged, which is the more general model. For z = atanh of the correlation between the target
    and a curve in the other column, fitted to the control, each column gives the nats

        (z₁ - z₀)² / 2 (1/n₀ + 1/n₁)  -  n₁ z₁² / 2  -  what it shows of a change of its own.
    """
    seen = True if table.filled is None else ~table.filled[:, node]
    before, after = (table.values[np.flatnonzero(rows & seen)[:MOST_ROWS]] for rows in (control, regime))
    if min(len(before), len(after)) < FEWEST_ROWS or not np.ptp(before[:, node]):
        return False
    if not np.ptp(after[:, node]):
        return True
    n0, n1 = len(before), len(after)
    ranks = standardise(rankdata(np.vstack([before, after]), axis=0))
    powers = np.cumprod([ranks.T] * DEGREE, axis=0).transpose(1, 2, 0)  # columns by rows by powers
    x0, x1 = (part - part.mean(axis=1, keepdims=True) for part in np.split(powers, [n0], axis=1))
    y0, y1 = (standardise(rankdata(rows[:, node])) for rows in (before, after))
    curves = np.linalg.solve(x0.transpose(0, 2, 1) @ x0 + np.eye(DEGREE), (y0 @ x0)[..., None])
    r0, r1 = (y @ standardise((x @ curves)[..., 0].T) / len(y) for x, y in ((x0, y0), (x1, y1)))
    r0 = np.sqrt(np.maximum(r0**2 - DEGREE / n0, 0))  # less what a curve fits by chance
    z0, z1 = np.arctanh(0.99 * np.array([r0, np.maximum(r1, 0)]))
    variance = 2 * (1 / n0 + 1 / n1)
    shapes = standardise(np.hstack([ranks, ranks**2]))
    changes = ((shapes[:n0].mean(axis=0) - shapes[n0:].mean(axis=0)) ** 2).reshape(2, -1).sum(axis=0) / variance
    nats = np.maximum(z0 - z1, 0) ** 2 / variance - n1 * z1**2 / 2 - np.maximum(changes - log(n1), 0)
    return bool(np.delete(nats, node).max(initial=0) > log(table.size * n1) / 2)
