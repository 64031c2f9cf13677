"""Bayesian linear regression that learns a prior variance for each group of features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from cgsearch.support.arrays import Array

FIRST_RIDGE, LEAST_RIDGE, MOST_RIDGE = 0.2, 1e-7, 1e7


class Ridge(NamedTuple):
    weights: Array
    cost: float
    """The Occam factor in nats: the Gaussian log-likelihood of the errors less the log marginal likelihood."""
    root: Array
    """The Cholesky factor L of A."""
    ridges: Array
    """Each feature's λ."""

    @property
    def inverse(self) -> Array:
        """L⁻¹. A row's leverage is |L⁻¹φ|²."""
        return dtrtri(self.root, lower=1)[0]


def fit_ridge(
    features: Array, target: Array, sizes: Sequence[int], updates: int = 4, known: Array | None = None
) -> Ridge:
    """Regress a centred target y on centred features Φ, one a row, in consecutive groups of the given sizes.

    With the prior w ~ N(0, σ²/λ) and σ at its best, the log marginal likelihood is, up to a constant,

        -n/2 log(q) - ½ log|A| + ½ Σ log λ,    A = ΦΦᵀ + diag(λ),    w = A⁻¹Φy,    q = yᵀy - wᵀΦy.

    Each group's λ follows MacKay's update λ ← γ (q / n) / |w|², where γ = Σ (1 - λ A⁻¹ᵢᵢ) counts its parameters.
    The updates start from `known` for the first features, as when a fit is extended.
    """
    rows = len(target)
    gram, cross = (features @ features.T).astype(float), (features @ target.astype(features.dtype)).astype(float)
    total = float(target @ target)
    if total == 0:
        return Ridge(np.zeros(len(features)), 0.0, np.eye(len(gram)), np.ones(len(gram)))
    diagonal = gram.reshape(-1)[:: len(gram) + 1]
    energy = diagonal * (1 + 100 * np.finfo(features.dtype).eps.item())  # rounding must not make A indefinite
    group = np.arange(len(sizes)).repeat(sizes)
    ridge = np.full(len(gram), FIRST_RIDGE)
    if known is not None:
        ridge[: len(known)] = known
    for remaining in range(updates, -1, -1):
        np.add(energy, ridge, out=diagonal)
        root = dpotrf(gram.T, lower=1)[0]
        weights = dpotrs(root, cross, lower=1)[0]
        misfit = max(total - float(cross @ weights), 1e-12 * total)
        if remaining:
            inverse = dtrtri(root, lower=1, overwrite_c=1)[0]
            used = np.bincount(group, 1 - ridge * np.einsum("ij,ij->j", inverse, inverse))
            proposed = used * (misfit / rows) / (np.bincount(group, weights * weights) + 1e-300)
            ridge = np.minimum(np.maximum(proposed, LEAST_RIDGE), MOST_RIDGE)[group]
    shrinkage = min(float(ridge @ (weights * weights)) / misfit, 1 - 1e-6)
    cost = float(np.log(root.diagonal() ** 2 / ridge).sum() - rows * np.log1p(-shrinkage)) / 2
    return Ridge(weights.astype(features.dtype), cost, root, ridge)
