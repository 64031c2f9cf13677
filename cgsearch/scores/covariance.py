"""The covariance of errors whose Markov graph is given."""

from collections.abc import Sequence

import numpy as np

from cgsearch.arrays import Array
from cgsearch.structure import Pair

MOST_SWEEPS = 500


def fit_covariance(sample: Array, links: Sequence[Pair], tolerance: float = 1e-10) -> Array:
    """The maximum-likelihood covariance Σ whose inverse is zero off the links: the limit of IPF.

    Σ equals the sample covariance S on the diagonal and on the links, and has the largest determinant that allows.
    Each step fits one node j to its neighbours N at once, which takes far fewer sweeps than a link at a time:

        Σ[:, j] ← Σ[:, N] Σ[N, N]⁻¹ S[N, j]
    """
    size = len(sample)
    fitted = sample.copy()
    if len(links) == size * (size - 1) // 2:
        return fitted
    neighbours: list[list[int]] = [[] for _ in range(size)]
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    scale = np.sqrt(np.outer(sample.diagonal(), sample.diagonal()))
    for _ in range(MOST_SWEEPS):
        before = fitted.copy()
        for node, others in enumerate(neighbours):
            rows = fitted[others]
            column = np.linalg.solve(rows[:, others], sample[others, node]) @ rows
            column[node] = sample[node, node]
            fitted[node] = fitted[:, node] = column
        if (abs(fitted - before) <= tolerance * scale).all():
            break
    return fitted
