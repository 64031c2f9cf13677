"""Errors whose size depends on the parents."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.base import Fit
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, basis, coarse_basis, smooth_functions
from cgsearch.models.regressors.ridge import fit_ridge
from cgsearch.models.workspace import Workspace
from cgsearch.scores.evidence.groups import fit_shifts
from cgsearch.support.arrays import Array, normal_scores

FUNCTIONS = 8  # of each parent, and of the fitted value
HINT = COARSE_FUNCTIONS + 5  # the χ² at which a parent is worth a fit
LEAST_EVIDENCE = 8.0  # nats; with less, a scale would only make up for the chance errors of the mean
PRICE = 2.0
STRONG = 0.3  # the standard deviation, of a fitted value or of a log scale, that counts as varying widely
WILD = 9.0  # median absolute errors: six standard deviations of a Gaussian


class Scale(NamedTuple):
    values: Array
    cost: float


def discount(errors: Array) -> Array:
    """What to divide each error by so that none is wild: 1 for all the others."""
    sizes = np.abs(errors)
    return np.maximum(1, sizes / (WILD * np.partition(sizes, len(sizes) // 2)[len(sizes) // 2] + 1e-12))


def fit_unequal(work: Workspace, target: Array, parents: Nodes, spread: Array) -> Fit | None:
    """Weighted least squares, for errors in proportion to `spread`; None if the regressor cannot weigh rows."""
    precision = (spread.min() / spread).astype(np.float32)
    precision /= np.sqrt(np.mean(precision * precision))
    shares = precision * precision / len(precision)
    fit = work.regressor.fit_weighted(work, target, parents, lambda x: (x - (x @ shares)[..., None]) * precision)
    return fit and Fit(fit.errors - fit.errors @ shares, fit.cost)


def fit_scale(work: Workspace, errors: Array, fitted: Array, parents: Nodes) -> Scale | None:
    """A scale s for the errors e; None where one scale serves all rows.

    log s is a smooth additive fit to log|e| on the parents and on the fitted value, since noise often grows with the
    signal. It has mean 0, so the Jacobian Π 1/s is 1.
    """
    size = fit_shifts(work.table, _log_size(errors)).errors  # or a parent might learn each group's size by heart
    total, single = float(size @ size), size.astype(np.float32)
    hinted = [parent for parent in parents if np.square(coarse_basis(work, parent) @ single).sum() > HINT * total]
    if not hinted:
        return None
    groups = [basis(work, parent)[:FUNCTIONS] for parent in hinted]
    if len(parents) > 1 and fitted.std() > STRONG:
        groups.append(_functions_of(fitted))
    features, sizes = np.concatenate(groups), list(map(len, groups))
    ridge = fit_ridge(features, size, sizes, updates=2)
    log_scale = ridge.weights @ features
    if len(size) / 2 * np.log(total / np.square(size - log_scale).sum()) - ridge.cost < LEAST_EVIDENCE:
        return None
    if log_scale.std() > STRONG:  # the softening has hidden how small the smallest errors are
        ridge = fit_ridge(features, log_scale + _log_size(errors * np.exp(-log_scale)), sizes, 1, ridge.ridges)
        log_scale = ridge.weights @ features
    return Scale(np.exp(log_scale.astype(float)), ridge.cost + PRICE)


def _log_size(errors: Array) -> Array:
    """log|e|, centred, and softened near zero, where it is all noise. The factor 1.15 restores its slope in log s."""
    size = np.log(errors * errors + 0.05 * (np.abs(errors).sum() / len(errors)) ** 2 + 1e-300)
    return (size - size.sum() / len(size)) * (1.15 / 2)


def _functions_of(fitted: Array) -> Array:
    """Smooth functions of the ranks. Equal values share a rank, or their rounding errors would give the target away."""
    _, at, counts = np.unique(fitted.round(4), return_inverse=True, return_counts=True)
    functions = _functions_of_rank(len(fitted))[:, (counts.cumsum() - 1 - counts // 2)[at]]
    return functions - functions.mean(axis=1, keepdims=True)


@lru_cache(maxsize=4)
def _functions_of_rank(rows: int) -> Array:
    scores = normal_scores(np.arange(rows))
    return np.vstack([scores, smooth_functions(scores, scores)], dtype=np.float32)[:FUNCTIONS]
