"""Array types and the rescalings that most parts need."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray
from scipy.special import ndtri

Array = NDArray[Any]

DEGREE = 4  # of `RankPolynomials`


def read_only(values: Array) -> Array:
    """Laid out column by column, and locked, as a table's values are. An array already so laid out is not copied."""
    values = np.asfortranarray(values)
    values.setflags(write=False)
    return values


def standardise(values: Array, ddof: int = 0) -> Array:
    """Each column with mean 0 and standard deviation 1. A constant column becomes zeros."""
    centred = values - values.mean(axis=0)
    spread = centred.std(axis=0, ddof=ddof)
    return centred / np.where(spread > 0, spread, 1.0)


def ranks_of(values: Array) -> Array:
    """Each column's mid-ranks, between 0 and 1."""
    ranks = np.empty(values.T.shape)
    for own, column in zip(ranks, values.T, strict=True):
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        own[:] = (2 * counts.cumsum() - counts)[places]
    return ranks.T / (2 * len(values))


def normal_scores(values: Array) -> Array:
    """z = Φ⁻¹(rank / (n + 1)) of a vector, at unit variance. Tied values take their ranks in no set order."""
    scores = np.empty(len(values))
    scores[values.argsort()] = _normal_quantiles(len(values))
    return scores


@lru_cache(maxsize=8)
def _normal_quantiles(count: int) -> Array:
    return standardise(ndtri(np.arange(1, count + 1) / (count + 1)))


class RankPolynomials:
    """Centred, orthonormal polynomials of a vector's ranks, one a row. Ties fall in a fresh random order each time."""

    def __init__(self, rows: int) -> None:
        self._polynomials = np.linalg.qr(legvander(np.linspace(-1, 1, rows), DEGREE))[0].T[1:]
        self._rng = np.random.default_rng(0)

    def __call__(self, values: Array) -> Array:
        shuffled = self._rng.permutation(len(values))
        features = np.empty_like(self._polynomials)
        features[:, shuffled[values[shuffled].argsort(kind="stable")]] = self._polynomials
        return features


def tie_means(values: Array, keys: Array) -> Array:
    """For each row, the mean of the values in all the rows that share its key."""
    _, tie, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return (np.bincount(tie, values) / counts)[tie]


def joint_codes(columns: Iterable[Array]) -> Array:
    """0, 1, ... for the rows, the same for those that are equal in all of these columns."""
    each = (np.unique(column, return_inverse=True)[1] for column in columns)
    joint = next(each)
    while joint.max(initial=-1) + 1 < len(joint) and (codes := next(each, None)) is not None:
        joint = np.unique(joint * len(codes) + codes, return_inverse=True)[1]
    return joint


def count_distinct(*columns: Array) -> int:
    """How many different rows these columns hold."""
    return int(joint_codes(columns).max()) + 1


def merge_near_ties(values: Array) -> Array:
    """With one value for those that differ only by the rounding of floats, as 0.1 + 0.2 and 0.3 do. NaN stays."""
    distinct = np.unique(values)
    halves = distinct[~np.isnan(distinct)] / 2  # so that no difference overflows
    if len(halves) < 2:
        return values
    span = halves[-1 - len(halves) // 4] - halves[len(halves) // 4]
    near = np.diff(halves) <= np.minimum(1e-12 * abs(halves[1:]), 1e-10 * span)
    if not near.any():
        return values
    kept = np.delete(distinct, np.flatnonzero(near) + 1)
    return kept[kept.searchsorted(values, "right") - 1]
