"""Multinomial logistic regression that learns a prior variance for each group of features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from cgsearch.models.regressors.ridge import FIRST_RIDGE
from cgsearch.support.arrays import Array

LEAST_RIDGE, MOST_RIDGE = 2e-3, 1e4
UPDATES = 3
MOST_STEPS = 25
ROUGHLY, CLOSELY = 3.0, 0.2  # twice the nats that a further Newton step would gain
STILL = 10.0  # likewise: a smaller step leaves the curvature as good as it was


class Logistic(NamedTuple):
    nats: float
    weights: Array
    """Classes by features, the intercept first."""
    chances: Array
    """Classes by rows."""


def log_chances(logits: Array) -> Array:
    logits = logits - logits.max(axis=0)
    return logits - np.log(np.exp(logits).sum(axis=0))


def fit_logistic(blocks: Sequence[Array], sizes: Sequence[int], counts: Array) -> Logistic:
    """Laplace's log marginal likelihood of the counts (classes by rows), with a prior w ~ N(0, 1/λ) as in `fit_ridge`.

    At the mode it is log L(w) - Σ λ w²/2 - ½ log|H| + ½ Σ log λ, for H the negative Hessian of the log posterior.
    The weights act on orthonormal contrasts between the classes, so that no class is the reference.
    """
    features = np.concatenate([np.ones((1, counts.shape[1])), *blocks], dtype=np.float32)
    contrasts, totals = helmert(len(counts)), counts.sum(axis=0)
    group = np.tile(np.arange(len(sizes) + 1).repeat([1, *sizes]), len(contrasts))
    ridge, weights = np.full(len(group), FIRST_RIDGE), np.zeros(len(group))
    weights[group == 0] = contrasts @ np.log(counts.sum(axis=1) + 0.5)

    def evaluate(weights: Array) -> tuple[float, Array]:
        logs = log_chances(contrasts.T @ (weights.reshape(len(contrasts), -1).astype(np.float32) @ features))
        return float(np.vdot(logs, counts)), np.exp(np.maximum(logs, -25))

    likelihood, chances = evaluate(weights)
    information = _information(features, contrasts, chances, totals)
    for remaining in range(UPDATES, -1, -1):
        root = _root(information, ridge)
        for _ in range(MOST_STEPS):
            surprises = (contrasts @ (counts - chances * totals)).astype(np.float32)
            gradient = (surprises @ features.T).ravel() - ridge * weights
            step = dpotrs(root, gradient, lower=1)[0]
            if gradient @ step < (ROUGHLY if remaining else CLOSELY):
                break
            for moved in (weights + 0.5**halvings * step for halvings in range(10)):
                if (trial := evaluate(moved))[0] - likelihood > ridge @ (moved**2 - weights**2) / 2:
                    weights = moved
                    likelihood, chances = trial
                    break
            if gradient @ step > STILL:
                information = _information(features, contrasts, chances, totals)
                root = _root(information, ridge)
        if remaining:
            inverse = dtrtri(root, lower=1, overwrite_c=1)[0]
            used = np.bincount(group, 1 - ridge * np.einsum("ij,ij->j", inverse, inverse))
            proposed = (used / (np.bincount(group, (weights + step) ** 2) + 1e-300)).clip(LEAST_RIDGE, MOST_RIDGE)
            ridge = np.where(group, proposed[group], FIRST_RIDGE)  # the intercepts keep their prior
    nats = likelihood - float(ridge @ weights**2 + np.log(root.diagonal() ** 2 / ridge).sum()) / 2
    return Logistic(nats, contrasts.T @ weights.reshape(len(contrasts), -1), chances)


def _root(information: Array, ridge: Array) -> Array:
    """The Cholesky factor of H. Its diagonal is raised a little, since rounding must not make it indefinite."""
    hessian = information.astype(float, order="F")
    np.fill_diagonal(hessian, hessian.diagonal() * (1 + 1e-5) + ridge)
    return dpotrf(hessian, lower=1, overwrite_a=1)[0]


def _information(features: Array, contrasts: Array, chances: Array, totals: Array) -> Array:
    """The lower triangle of Σ n C (diag(p) - p pᵀ) Cᵀ ⊗ φ φᵀ over the rows, for contrasts C and chances p."""
    width, means = len(features), contrasts @ chances
    upper = np.zeros((len(contrasts) * width,) * 2, np.float32)
    for a, contrast in enumerate(contrasts):
        covariances = ((contrast * contrasts[a:]) @ chances - means[a] * means[a:]) * totals
        weighted = (covariances.astype(np.float32)[:, None] * features).reshape(-1, len(totals))
        upper[a * width : (a + 1) * width, a * width :] = features @ weighted.T
    return upper.T
