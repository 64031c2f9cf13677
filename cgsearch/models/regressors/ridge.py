"""Bayesian linear regression that learns a prior variance for each group of features."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from cgsearch.support.arrays import Array

FIRST_RIDGE, LEAST_RIDGE, MOST_RIDGE = 0.2, 1e-7, 1e7
TUNING = 3.5  # nats a parent: the Occam factor of its prior variances, which are learnt from the same rows


class Ridge(NamedTuple):
    weights: Array
    cost: float
    """The Occam factor in nats: the Gaussian log-likelihood of the errors less the log marginal likelihood."""
    root: Array
    """The Cholesky factor L of A."""
    ridges: Array
    """Each feature's λ."""
    variance: float
    """σ²."""
    parameters: float
    """Their effective number."""


def fit_ridge(
    features: Array,
    target: Array,
    sizes: Sequence[int],
    updates: int = 4,
    known: Array | None = None,
    variance: float | None = None,
    gram: Array | None = None,
) -> Ridge:
    """Regress a centred target y on centred features Φ, one a row, in consecutive groups of the given sizes.

    With the prior w ~ N(0, σ²/λ) and σ² = q / n, the log marginal likelihood is, up to a constant,

        -n/2 log(q) - ½ log|A| + ½ Σ log λ,    A = ΦΦᵀ + diag(λ),    w = A⁻¹Φy,    q = yᵀy - wᵀΦy.

    Each group's λ follows MacKay's update λ ← γ σ² / |w|², where γ = Σ (1 - λ A⁻¹ᵢᵢ) counts its parameters. The
    updates start from `known` for the first features, as when a fit is extended. σ² may be given as `variance`,
    and ΦΦᵀ as `gram`.
    """
    rows, total = len(target), float(target @ target)
    if total == 0 or not len(features):
        ones = np.ones(len(features))
        return Ridge(0 * ones, 0.0, np.diag(ones), ones, variance or total / rows or 1.0, 0.0)
    gram = (features @ features.T if gram is None else gram).astype(float)
    cross = (features @ target.astype(features.dtype)).astype(float)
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
        noise = variance or max(total - float(cross @ weights), 1e-12 * total) / rows
        if remaining:
            inverse = dtrtri(root, lower=1, overwrite_c=1)[0]
            used = np.bincount(group, 1 - ridge * np.einsum("ij,ij->j", inverse, inverse))
            proposed = used / (np.bincount(group, weights * weights) / noise + 1e-300)
            ridge = np.minimum(np.maximum(proposed, LEAST_RIDGE), MOST_RIDGE)[group]
    shrinkage = float(ridge @ (weights * weights)) / noise
    if variance is None:  # it raises σ² above the errors' own variance
        shrinkage = -rows * log(max(1 - shrinkage / rows, 1e-6))
    cost = (float(np.log(root.diagonal() ** 2 / ridge).sum()) + shrinkage) / 2
    return Ridge(weights.astype(features.dtype), cost, root, ridge, noise, float(used.sum()))
