"""Array types and the rescalings that most parts need."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

Array = NDArray[Any]


def standardise(values: Array, ddof: int = 0) -> Array:
    """Each column with mean 0 and standard deviation 1. A constant column becomes zeros."""
    centred = values - values.mean(axis=0)
    spread = centred.std(axis=0, ddof=ddof)
    return centred / np.where(spread > 0, spread, 1.0)


def normal_scores(values: Array) -> Array:
    """z = Φ⁻¹(rank / (n + 1)) of a vector, at unit variance. Tied values take their ranks in no set order."""
    scores = np.empty(len(values))
    scores[values.argsort()] = _normal_quantiles(len(values))
    return scores


@lru_cache(maxsize=8)
def _normal_quantiles(count: int) -> Array:
    return standardise(ndtri(np.arange(1, count + 1) / (count + 1)))


def tame(values: Array) -> Array:
    """A vector with its wild values pulled in, to one span beyond the central 98% of rows and of distinct values."""
    ends = [(x[k], x[-1 - k]) for x in (np.sort(values), np.unique(values)) if len(x) > 3 * (k := 1 + len(x) // 100)]
    low, high = (np.min(ends), np.max(ends)) if ends else (0, 0)
    return values.clip(2 * low - high, 2 * high - low) if low < high else values
