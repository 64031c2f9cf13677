"""A column of numbers made fit to be scored by a density."""

from typing import NamedTuple

import numpy as np

from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array, standardise, tame, tie_means
from cgsearch.tables.table import Table

NOISE_FLOOR = 0.003  # in standard deviations
SKEWED = 1.0


class Target(NamedTuple):
    values: Array
    """At unit variance."""
    log_jacobian: float
    """Σ log(d values / d x), for x the untied column at unit variance."""
    dither: float
    """The variance that parting the ties added."""
    grouped_errors: Array | None = None
    """Where random effects were taken out of the values, the errors that held them."""


@cached
def targets(work: Workspace, node: int) -> tuple[Target, ...]:
    """The scales on which a column may be fitted: as it is and, if it is positive and skewed, its logarithm.

    A little noise is added, so that an exact relation has a finite score.
    """
    rng, column = np.random.default_rng([node, 1]), work.table.column(node)
    values = tame(untie(column, rng.uniform(-0.5, 0.5, len(column))))
    noise = NOISE_FLOOR * rng.standard_normal(len(column))
    if (spread := values.std()) == 0:
        return (Target(standardise(noise), 0.0, 0.0),)

    def target(scaled: Array, log_jacobian: float) -> Target:
        dither = float(np.var(scaled - tie_means(scaled, column)))
        return Target(scaled + noise * _core_width(scaled), log_jacobian, dither)

    plain = standardise(values)
    if values.min() <= 0 or np.mean(plain**3) < SKEWED:
        return (target(plain, 0.0),)
    logs = np.log(values / spread)
    return target(plain, 0.0), target(standardise(logs), float(-logs.sum() - len(logs) * np.log(logs.std())))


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


def chance_of_tie(table: Table, node: int) -> float:
    """How often two rows hold the same number; 0 for categories, which have a likelihood made for them."""
    counts = np.unique(table.column(node)[:1000], return_counts=True)[1]
    return 0.0 if table.levels[node] else float(counts @ (counts - 1) / counts.sum() ** 2)


def _core_width(values: Array) -> float:
    """The standard deviation of a Gaussian with the same quartiles."""
    low, high = np.quantile(values, [0.25, 0.75])
    return float(high - low) / 1.349
