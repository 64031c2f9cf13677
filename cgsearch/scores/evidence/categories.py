"""The evidence for the parents of a categorical column."""

from math import log

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import log_softmax, ndtri

from cgsearch.arrays import Array
from cgsearch.regressors.basis import basis
from cgsearch.scores.evidence.numbers import Explained
from cgsearch.structure import Family
from cgsearch.workspace import Workspace

MOST_CLASSES = 12  # rarer categories are scored as one
CURVE_FUNCTIONS = 6
PRIOR_SCALE = 3.0  # of a weight, in log odds
MOST_STEPS = 25


def explain_categories(work: Workspace, family: Family) -> Explained:
    """Multinomial logistic regression on the parents, straight or curved, whichever has more evidence.

    The errors are randomised quantile residuals Φ⁻¹(P(class < c) + u P(class = c)), with u uniform. They are standard
    normal when the model holds, so they enter a copula like any others.
    """
    classes, rows = _classes(work.table.column(family.node)), np.arange(work.table.rows)
    blocks = [(basis(work, parent), bool(work.table.levels[parent])) for parent in family.parents]
    models = []
    for count in (1, CURVE_FUNCTIONS) if any(not categorical for _, categorical in blocks) else (1,):
        kept = [block if categorical else block[:count] for block, categorical in blocks]
        models.append(_logistic(np.vstack([np.ones(len(rows)), *kept]), classes))
    nats, chances = max(models, key=lambda model: model[0])
    offsets = np.random.default_rng([family.node, 1]).uniform(size=len(rows))
    quantiles = chances.cumsum(axis=0)[classes, rows] - offsets * chances[classes, rows]
    # The constant keeps this on the scale of a number's term: nats gained over knowing nothing.
    return Explained(nats + len(rows) * log(chances.shape[0]), ndtri(quantiles.clip(1e-9, 1 - 1e-9)))


def _classes(codes: Array) -> Array:
    """Codes 0, 1, ... for the categories that occur, with the rarest merged where there are too many."""
    _, classes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    if len(counts) <= MOST_CLASSES:
        return classes
    return np.minimum((-counts).argsort(kind="stable").argsort(), MOST_CLASSES - 1)[classes]


def _logistic(features: Array, classes: Array) -> tuple[float, Array]:
    """Laplace's log marginal likelihood, and each class's chance in each row, by damped Newton steps.

    With weights w ~ N(0, s²) at their mode, it is log L(w) - |w|²/2s² - ½ log|s² H|, for H the negative Hessian.
    """
    count, width = int(classes.max()) + 1, len(features)
    observed = classes == np.arange(count)[:, None]

    def evaluate(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(weights @ features, axis=0)
        return float(logs[observed].sum() - (weights**2).sum() / (2 * PRIOR_SCALE**2)), np.exp(logs)

    weights = np.zeros((count, width))
    posterior, chances = evaluate(weights)
    for _ in range(MOST_STEPS):
        weighted = (chances[:, None] * features).reshape(count * width, -1)
        hessian = np.eye(count * width) / PRIOR_SCALE**2 - weighted @ weighted.T
        for start in range(0, count * width, width):
            own = slice(start, start + width)
            hessian[own, own] += weighted[own] @ features.T
        root = cho_factor(hessian, check_finite=False)
        gradient = ((observed - chances) @ features.T - weights / PRIOR_SCALE**2).ravel()
        step = cho_solve(root, gradient, check_finite=False)
        if gradient @ step < 1e-2:
            break
        while (trial := evaluate(weights + step.reshape(count, width)))[0] < posterior - 1e-9:
            step /= 2
        weights += step.reshape(count, width)
        posterior, chances = trial
    return posterior - float(np.log(PRIOR_SCALE * root[0].diagonal()).sum()), chances
