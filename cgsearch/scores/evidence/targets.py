"""A column of numbers made fit to be scored by a density."""

from typing import NamedTuple

import numpy as np

from cgsearch.arrays import Array, tame
from cgsearch.workspace import Workspace, cached

NOISE_FLOOR = 0.01
SKEWED = 1.0


class Target(NamedTuple):
    values: Array
    """At unit variance."""
    log_jacobian: float
    """Σ log(d values / d x), for x the untied column at unit variance."""


@cached
def targets(work: Workspace, node: int) -> tuple[Target, ...]:
    """The scales on which a column may be fitted: as it is and, if it is positive and skewed, its logarithm.

    A little noise is added, so that an exact relation has a finite score.
    """
    rng = np.random.default_rng([node, 1])
    values = tame(untie(work.table.column(node), rng.uniform(-0.5, 0.5, work.table.rows)))
    noise = NOISE_FLOOR * rng.standard_normal(len(values))
    spread = values.std()
    if spread == 0:
        return (Target(noise / noise.std(), 0.0),)
    plain = (values - values.mean()) / spread
    if values.min() <= 0 or np.mean(plain**3) < SKEWED:
        return (Target(plain + noise * _core_width(plain), 0.0),)
    logs = np.log(values / spread)
    logged = Target((logs - logs.mean()) / logs.std() + noise, float(-logs.sum() - len(logs) * np.log(logs.std())))
    return Target(plain + noise * _core_width(plain), 0.0), logged


def untie(values: Array, offsets: Array) -> Array:
    """Spread each tied value evenly over a cell around it, so that no density can spike there.

    The cell reaches halfway to the nearest other value. A spike, such as the zeros of a column that is otherwise
    continuous, has no such room: the other values move aside until it is no denser than the column's bulk.
    """
    distinct, at, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) in (1, len(values)):
        return values
    gaps = np.diff(distinct)
    cells = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) * (counts > 1)
    shares = counts / len(values)
    spikes = (counts >= 10) & (shares > 0.02)
    room = np.maximum(shares * np.abs(tame(values) - np.median(values)).mean() * 2 - cells, 0) * spikes
    return (distinct + room.cumsum() - room / 2)[at] + (cells + room)[at] * offsets


def _core_width(values: Array) -> float:
    """The standard deviation of a Gaussian with the same quartiles."""
    low, high = np.quantile(values, [0.25, 0.75])
    return float(high - low) / 1.349
