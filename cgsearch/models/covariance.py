"""The maximum-likelihood covariance of errors whose Markov graph is given: the limit of IPF."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgesv

from cgsearch.graphs.structure import Pair, Structure
from cgsearch.support.arrays import Array

MOST_SWEEPS = 500


class _Plan(NamedTuple):
    peeled: Array
    """The nodes that can be removed one by one, each when its remaining neighbours are all linked."""
    given: Array
    """For each of those, these neighbours. Rows are padded with the indices of extra, independent variables."""
    core: list[int]
    core_neighbours: list[list[int]]
    """By position in `core`."""


def correlations(errors: Array, shrink: float) -> Array:
    """Of standardised errors, one to a row, times `shrink` off the diagonal so that identical ones stay invertible."""
    sample = errors @ errors.T * (shrink / errors.shape[1])
    np.fill_diagonal(sample, 1)
    return sample


def fit_precision(sample: Array, links: Sequence[Pair], tolerance: float = 1e-10) -> Array:
    """Σ⁻¹, which is 0 off the links, for the Σ that equals the sample covariance S on the diagonal and the links.

    A node j whose neighbours N are all linked has a closed form, and is then set aside. It adds

        w wᵀ / (wᵀ S w),    where wⱼ = 1 and w[N] = -S[N, N]⁻¹ S[N, j].

    That settles a chordal graph. Of any other, a core remains to be fitted by iteration.
    """
    size = len(sample)
    peeled, given, core, core_neighbours = _plan(size, tuple(links))
    padded = np.eye(size + given.shape[1])
    padded[:size, :size] = sample
    slopes = np.linalg.solve(padded[given[:, :, None], given[:, None]], padded[given, peeled[:, None]][..., None])
    weights, rows = np.zeros((len(peeled), len(padded))), np.arange(len(peeled))
    weights[rows, peeled], weights[rows[:, None], given] = 1, -slopes[..., 0]
    weights = weights[:, :size]
    precision = weights.T / (weights @ sample * weights).sum(axis=1) @ weights
    if core:
        block = np.ix_(core, core)
        precision[block] += np.linalg.inv(_iterate(sample[block], core_neighbours, tolerance))
    return precision


def _iterate(sample: Array, neighbours: list[list[int]], tolerance: float) -> Array:
    """Σ[:, j] ← Σ[:, N] Σ[N, N]⁻¹ S[N, j] for each node in turn, which takes fewer sweeps than a link at a time."""
    fitted = sample.copy()
    limit = tolerance * np.sqrt(np.outer(sample.diagonal(), sample.diagonal()))
    for _ in range(MOST_SWEEPS):
        before = fitted.copy()
        for node, others in enumerate(neighbours):
            rows = fitted[others]
            column = dgesv(rows[:, others], sample[others, node])[2] @ rows
            column[node] = sample[node, node]
            fitted[node] = fitted[:, node] = column
        if (abs(fitted - before) <= limit).all():
            break
    return fitted


@lru_cache(maxsize=4096)
def _plan(size: int, links: tuple[Pair, ...]) -> _Plan:
    left = dict(enumerate(map(set, Structure.of(size, links=links).neighbours)))
    peeled, pending = {}, list(left)
    for node in pending:
        if node in left and all(a in left[b] for a, b in combinations(left[node], 2)):
            peeled[node] = sorted(left.pop(node))
            pending += peeled[node]
            for other in peeled[node]:
                left[other].remove(node)
    width = max([1, *map(len, peeled.values())])
    given = [[*others, *range(size + len(others), size + width)] for others in peeled.values()]
    core = sorted(left)
    neighbours = [sorted(map(core.index, left[node])) for node in core]
    return _Plan(np.array(list(peeled), int), np.array(given, int).reshape(-1, width), core, neighbours)
