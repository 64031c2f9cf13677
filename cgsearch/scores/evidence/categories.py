"""The evidence for the parents of a categorical column."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri
from scipy.special import log_softmax, ndtri

from cgsearch.arrays import Array
from cgsearch.regressors.basis import feature_groups
from cgsearch.regressors.interactions import interacting, surface_groups
from cgsearch.scores.evidence.numbers import Explained
from cgsearch.structure import Family
from cgsearch.workspace import Workspace

MOST_CLASSES = 12  # rarer categories are scored as one
WEIGHTS_PER_CURVE = 40  # shared among the classes
WEIGHTS_PER_SURFACE_PARENT = 48
FIRST_RIDGE, LEAST_RIDGE, MOST_RIDGE = 0.2, 2e-3, 1e4
RIDGE_UPDATES = 3
MOST_STEPS = 25


class _Logistic(NamedTuple):
    nats: float
    chances: Array
    """Classes by rows."""


def explain_categories(work: Workspace, family: Family) -> Explained:
    """Multinomial logistic regression on lines and curves of the parents, and on a surface where they interact.

    The errors are randomised quantile residuals Φ⁻¹(P(class < c) + u P(class = c)), with u uniform. They are standard
    normal when the model holds, so they enter a copula like any others.
    """
    classes, rows = _classes(work.table.column(family.node)), np.arange(work.table.rows)
    observed = classes == np.arange(classes.max() + 1)[:, None]
    groups = [np.ones((1, len(rows)))]
    for parent in family.parents:
        line, *curves = feature_groups(work, parent)
        groups += [line, *(curve[: WEIGHTS_PER_CURVE // len(observed)] for curve in curves)]
    best = _logistic(groups, observed)
    if len(family.parents) > 1:
        joined = {node for left in (observed - best.chances)[1:] for node in interacting(work, left, family.parents)}
        if joined:
            surface = surface_groups(work, tuple(sorted(joined)), WEIGHTS_PER_SURFACE_PARENT // len(observed))
            best = max(best, _logistic(groups + surface, observed), key=lambda model: model.nats)
    offsets = np.random.default_rng([family.node, 1]).uniform(size=len(rows))
    quantiles = best.chances.cumsum(axis=0)[classes, rows] - offsets * best.chances[classes, rows]
    # The constant keeps this on the scale of a number's term: nats gained over knowing nothing.
    return Explained(best.nats + len(rows) * log(len(observed)), ndtri(quantiles.clip(1e-9, 1 - 1e-9)))


def _classes(codes: Array) -> Array:
    """Codes 0, 1, ... for the categories that occur, with the rarest merged where there are too many."""
    _, classes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    if len(counts) <= MOST_CLASSES:
        return classes
    return np.minimum((-counts).argsort(kind="stable").argsort(), MOST_CLASSES - 1)[classes]


def _logistic(groups: list[Array], observed: Array) -> _Logistic:
    """Laplace's log marginal likelihood, with a prior w ~ N(0, 1/λ) whose λ each group learns as in `fit_ridge`.

    At the mode it is log L(w) - Σ λ w²/2 - ½ log|H| + ½ Σ log λ, for H the negative Hessian of the log posterior.
    """
    features = np.concatenate(groups, dtype=float)
    group = np.tile(np.arange(len(groups)).repeat([len(block) for block in groups]), len(observed))
    ridge, weights = np.full(len(group), FIRST_RIDGE), np.zeros(len(group))
    for remaining in range(RIDGE_UPDATES, -1, -1):
        weights, posterior, chances, root = _mode(features, observed, ridge, weights)
        if remaining:
            used = np.bincount(group, 1 - ridge * np.square(dtrtri(root, lower=1)[0]).sum(axis=0))
            proposed = (used / (np.bincount(group, weights * weights) + 1e-300)).clip(LEAST_RIDGE, MOST_RIDGE)
            ridge = np.where(group, proposed[group], FIRST_RIDGE)  # the intercepts keep their prior
    return _Logistic(posterior - float(np.log(root.diagonal() ** 2 / ridge).sum()) / 2, chances)


def _mode(features: Array, observed: Array, ridge: Array, weights: Array) -> tuple[Array, float, Array, Array]:
    """By damped Newton steps: the best weights, their log posterior, the chances, and the Cholesky factor of H."""
    width = len(features)

    def evaluate(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(weights.reshape(-1, width) @ features, axis=0)
        return float(logs[observed].sum() - ridge @ weights**2 / 2), np.exp(logs)

    posterior, chances = evaluate(weights)
    for _ in range(MOST_STEPS):
        weighted = (chances[:, None] * features).reshape(len(weights), -1)
        hessian = np.diag(ridge) - weighted @ weighted.T
        for start in range(0, len(weights), width):
            own = slice(start, start + width)
            hessian[own, own] += weighted[own] @ features.T
        gradient = ((observed - chances) @ features.T).ravel() - ridge * weights
        root = dpotrf(hessian, lower=1)[0]
        step = dpotrs(root, gradient, lower=1)[0]
        if gradient @ step < 0.2:
            break
        while (trial := evaluate(weights + step))[0] < posterior - 1e-9:
            step /= 2
        weights = weights + step
        posterior, chances = trial
    return weights, posterior, chances, root
