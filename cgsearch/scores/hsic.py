"""The Hilbert-Schmidt independence criterion, summed over pairs of residuals."""

from functools import lru_cache

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from cgsearch.models.kernels.gaussian import factor
from cgsearch.scores.independence import IndependenceScore
from cgsearch.support.arrays import Array

WIDTH = 1 / (2 * ndtri(0.75) ** 2)  # 1 / the median squared distance between standard normals
MOST_EXACT_ROWS = 300
GRID = np.linspace(-6, 6, 2**14)


class Hsic(IndependenceScore):
    """Minus the normalised HSIC of each pair of residuals, less a penalty for each edge.

    With K and L the centred Gaussian kernel matrices of two residuals' normal scores, their dependence is

        n tr(K L) / √(tr(K K) tr(L L))

    It is exact up to 300 rows. On larger tables each kernel is cut to its leading eigenfunctions.
    """

    name = "hsic"

    rank: int = Field(8, ge=1)
    """How many eigenfunctions to keep on a large table. Each weighs about half as much as the one before."""

    def features(self, errors: Array) -> Array:
        """F such that Fᵀ F = √n K / √tr(K K)."""
        if len(errors) <= MOST_EXACT_ROWS:
            features = factor(errors[:, None], WIDTH).T
        else:
            cells = np.rint((errors - GRID[0]) / (GRID[1] - GRID[0])).astype(int)
            features = _eigenfunctions(self.rank).take(cells, axis=1, mode="clip")
        features -= features.mean(axis=1, keepdims=True)
        size = float(np.linalg.norm(features @ features.T))
        return features * (len(errors) ** 0.25 / size**0.5 if size > 1e-6 else 0)

    def dependence(self, a: Array, b: Array) -> float:
        cross = a @ b.T
        return np.vdot(cross, cross)


@lru_cache(maxsize=4)
def _eigenfunctions(rank: int) -> Array:
    """Those of the centred kernel under the standard normal law, on the grid. All normal scores share them."""
    features = factor(GRID[:, None], WIDTH)
    weights = np.exp(-(GRID**2) / 2)
    features -= np.average(features, axis=0, weights=weights)
    vectors = np.linalg.eigh((features.T * weights) @ features)[1]
    return np.ascontiguousarray((features @ vectors[:, ::-1][:, :rank]).T, np.float32)
