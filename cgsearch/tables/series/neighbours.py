"""Whether the order of a file without a clock is that of time."""

import numpy as np

from cgsearch.support.arrays import Array, ranks_of
from cgsearch.tables.timeline import Timeline

SORTED = 0.85  # the share of steps in which a column does not fall, or does not rise
FAR = 4  # steps
ALIKE, VERY_ALIKE = 0.8, 0.65


def sort_keys(values: Array, timeline: Timeline) -> Array:
    """A mask of the columns by which rows are sorted or stacked, at least in long runs."""
    later = np.flatnonzero(timeline.earlier(1) >= 0)
    changes = values[later] - values[later - 1]
    return np.maximum(np.mean(changes >= 0, axis=0), np.mean(changes <= 0, axis=0)) > SORTED


def follows_neighbours(values: Array, timeline: Timeline, given: Array) -> bool:
    """Whether errors are nearer to those of the row before than to those a few rows back.

    The measure is Σ (eₜ - eₜ₋₁)² / Σ (eₜ - eₜ₋₄)², for e what the rest of its row leaves of a column. It is 1/4 for
    a random walk, and near 1 in rows that are sorted or come in batches. Most columns must be alike, or two very.
    """
    ranks, known = ranks_of(values), np.column_stack([np.ones(len(values)), given])
    errors = ranks - known @ np.linalg.lstsq(known, ranks)[0]
    near, far = timeline.earlier(1), timeline.earlier(FAR)
    rows = np.flatnonzero((near >= 0) & (far >= 0))
    if values.shape[1] < 2 or len(rows) < 2 * (values.shape[1] + known.shape[1]):
        return False
    errors = errors @ np.linalg.pinv(errors.T @ errors / len(errors), 1e-9)
    close, apart = (np.square(errors[rows] - errors[back[rows]]).sum(axis=0) + 1e-9 for back in (near, far))
    ratios = np.sort(close / apart) * np.exp(1 / np.sqrt(len(rows)))  # a standard error to spare
    return bool(np.median(ratios) < ALIKE or ratios[1] < VERY_ALIKE)
