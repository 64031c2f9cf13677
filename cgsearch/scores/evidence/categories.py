"""The evidence for the parents of a categorical column."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri
from scipy.special import log_softmax, ndtri

from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.regressors.basis import feature_groups
from cgsearch.models.regressors.interactions import interacting, surface_groups
from cgsearch.models.workspace import Workspace
from cgsearch.scores.evidence.groups import fit_shifts, running_surprises, trait_features, varying
from cgsearch.scores.evidence.numbers import Explained
from cgsearch.support.arrays import Array

MOST_CLASSES = 12  # rarer categories are scored as one
WEIGHTS_PER_CURVE = 40  # shared among the classes
WEIGHTS_PER_SURFACE_PARENT = 48
FIRST_RIDGE, LEAST_RIDGE, MOST_RIDGE = 0.2, 2e-3, 1e4
RIDGE_UPDATES = 3
MOST_STEPS = 25
ROUGHLY, CLOSELY = 3.0, 0.2  # twice the nats that a further Newton step would gain


class _Logistic(NamedTuple):
    nats: float
    chances: Array
    """Classes by rows."""


def explain_categories(work: Workspace, family: Family) -> Explained:
    """Multinomial logistic regression on lines and curves of the parents, and on a surface where they interact.

    The errors are randomised quantile residuals Φ⁻¹(P(class < c) + u P(class = c)), with u uniform. They are standard
    normal when the model holds, so they enter a copula like any others.

    Where rows come in groups, traits and the group's earlier rows enter as further features.
    """
    classes, rows = _classes(work.table.column(family.node)), np.arange(work.table.rows)
    observed = classes == np.arange(classes.max() + 1)[:, None]
    if len(observed) == 1:  # in a sample of the rows
        observed = np.vstack([observed, ~observed])
    parents, features, cost = varying(work.table, family.parents), list[Array](), 0.0
    nats, chances = _fit(work, observed, parents, features)
    if parents != family.parents:
        features, cost = trait_features(work, observed - chances, family.parents)
        nats, chances = _fit(work, observed, parents, features)
    offsets = np.random.default_rng([family.node, 1]).uniform(size=len(rows))
    errors = ndtri((chances.cumsum(axis=0)[classes, rows] - offsets * chances[classes, rows]).clip(1e-9, 1 - 1e-9))
    if running := [f for grouping in work.table.groupings for f in running_surprises(grouping, observed, chances)]:
        nats = _fit(work, observed, parents, features + running).nats - cost
        errors = fit_shifts(work.table, errors).errors
    # The constant keeps this on the scale of a number's term: nats gained over knowing nothing.
    return Explained(nats + len(rows) * log(len(observed)), errors)


def _fit(work: Workspace, observed: Array, parents: Nodes, more_features: list[Array]) -> _Logistic:
    groups = [np.ones((1, work.table.rows)), *more_features]
    for parent in parents:
        line, *curves = feature_groups(work, parent)
        groups += [line, *(curve[: WEIGHTS_PER_CURVE // len(observed)] for curve in curves)]
    best = _logistic(groups, observed)
    if len(parents) > 1:
        joined = {node for left in (observed - best.chances)[1:] for node in interacting(work, left, parents)}
        if joined:
            surface = surface_groups(work, tuple(sorted(joined)), WEIGHTS_PER_SURFACE_PARENT // len(observed))
            best = max(best, _logistic(groups + surface, observed), key=lambda model: model.nats)
    return best


def _classes(codes: Array) -> Array:
    """Codes 0, 1, ... for the categories that occur, with the rarest merged where there are too many."""
    _, classes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    if len(counts) <= MOST_CLASSES:
        return classes
    return np.minimum((-counts).argsort(kind="stable").argsort(), MOST_CLASSES - 1)[classes]


def _logistic(groups: list[Array], observed: Array) -> _Logistic:
    """Laplace's log marginal likelihood, with a prior w ~ N(0, 1/λ) whose λ each group learns as in `fit_ridge`.

    At the mode it is log L(w) - Σ λ w²/2 - ½ log|H| + ½ Σ log λ, for H the negative Hessian of the log posterior.
    The weights act on orthonormal contrasts between the classes, so that no class is the reference.
    """
    features, contrasts = np.concatenate(groups, dtype=np.float32), helmert(len(observed))
    group = np.tile(np.arange(len(groups)).repeat([len(block) for block in groups]), len(contrasts))
    ridge, weights = np.full(len(group), FIRST_RIDGE), np.zeros(len(group))

    def evaluate(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(contrasts.T @ (weights.reshape(len(contrasts), -1).astype(np.float32) @ features), axis=0)
        return float(logs[observed].sum() - ridge @ weights**2 / 2), np.exp(np.maximum(logs, -25))

    for remaining in range(RIDGE_UPDATES, -1, -1):
        posterior, chances = evaluate(weights)
        for _ in range(MOST_STEPS):
            root = dpotrf(_information(features, contrasts, chances) + np.diag(ridge), lower=1)[0]
            gradient = ((contrasts @ (observed - chances)).astype(np.float32) @ features.T).ravel() - ridge * weights
            step = dpotrs(root, gradient, lower=1)[0]
            if gradient @ step < (ROUGHLY if remaining else CLOSELY):
                break
            for size in 0.5 ** np.arange(10):
                if (trial := evaluate(weights + size * step))[0] > posterior:
                    weights, (posterior, chances) = weights + size * step, trial
                    break
        if remaining:
            used = np.bincount(group, 1 - ridge * np.square(dtrtri(root, lower=1)[0]).sum(axis=0))
            proposed = (used / (np.bincount(group, (weights + step) ** 2) + 1e-300)).clip(LEAST_RIDGE, MOST_RIDGE)
            ridge = np.where(group, proposed[group], FIRST_RIDGE)  # the intercepts keep their prior
    return _Logistic(posterior - float(np.log(root.diagonal() ** 2 / ridge).sum()) / 2, chances)


def _information(features: Array, contrasts: Array, chances: Array) -> Array:
    """The lower triangle of Σ C (diag(p) - p pᵀ) Cᵀ ⊗ φ φᵀ over the rows, for contrasts C and chances p."""
    width, means = len(features), contrasts @ chances
    information = np.zeros((len(contrasts) * width,) * 2)
    blocks = information.reshape(len(contrasts), width, len(contrasts), width)
    for a, b in zip(*np.tril_indices(len(contrasts)), strict=True):
        covariance = (contrasts[a] * contrasts[b]) @ chances - means[a] * means[b]
        blocks[a, :, b] = features * covariance.astype(np.float32) @ features.T
    return information + np.diag(1e-5 * information.diagonal())  # rounding must not make it indefinite
