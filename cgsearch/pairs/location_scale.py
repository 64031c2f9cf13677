"""The default score of a pair of numbers."""

from typing import NamedTuple

import numpy as np

from cgsearch.arrays import Array
from cgsearch.regressors.basis import basis
from cgsearch.regressors.ridge import Ridge, fit_ridge
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.targets import targets
from cgsearch.structure import Family
from cgsearch.workspace import Workspace, cached

ROUNDS = 4
SCALE_FUNCTIONS = 8


class Model(NamedTuple):
    """target = mean + scale · errors."""

    nats: float
    target: Array
    mean: Array
    scale: Array

    @property
    def errors(self) -> Array:
        return (self.target - self.mean) / self.scale


class PairEvidence(Evidence):
    """`evidence` for two columns of numbers, with its targets, basis, error density and prices, and a closer fit.

    The mean and the scale of the effect are fitted jointly, which a search over many families cannot afford. And a
    fit is charged its effective parameters, not its Occam factor: the cause's density is judged on rows left out,
    and this judges the effect by the same yardstick.
    """

    def family(self, work: Workspace, family: Family) -> float:
        return best_model(work, family).nats - self._arrow_price(work.table) * len(family.parents)

    def errors(self, work: Workspace, family: Family) -> Array:
        return best_model(work, family).errors


@cached
def best_model(work: Workspace, family: Family) -> Model:
    """The best of the column and its logarithm, each with a constant or a varying scale."""
    models = []
    for target, log_jacobian in targets(work, family.node):
        if family.parents:
            fits = _fits(basis(work, *family.parents).astype(float), target)
        else:
            fits = [_model(target, np.zeros(len(target)), np.ones(len(target)), 0)]
        models += [fit._replace(nats=fit.nats + log_jacobian) for fit in fits]
    return max(models, key=lambda model: model.nats)


def _fits(functions: Array, target: Array) -> list[Model]:
    """The fit with a constant scale, and the one reached by refitting the scale and the mean in turn."""
    scale = np.ones(len(target))
    mean, parameters = _fit_mean(functions, target, scale)
    constant = _model(target, mean, scale, parameters)
    for _ in range(ROUNDS):
        scale, scale_parameters = _refit_scale(functions[:SCALE_FUNCTIONS], target - mean, scale)
        mean, parameters = _fit_mean(functions, target, scale)
    return [constant, _model(target, mean, scale, parameters + scale_parameters + 1)]


def _fit_mean(functions: Array, target: Array, scale: Array) -> tuple[Array, float]:
    """Ridge regression with weights 1 / scale²."""
    shares = scale**-2 / np.sum(scale**-2)
    functions, level = functions - (functions @ shares)[:, None], target @ shares
    ridge = fit_ridge(functions / scale, (target - level) / scale, [1, len(functions) - 1])
    return level + ridge.weights @ functions, _parameters(ridge)


def _refit_scale(functions: Array, residuals: Array, scale: Array) -> tuple[Array, float]:
    """One step of Fisher scoring for log s under Laplace errors e: regress log s + |e| / mean|e| on the functions.

    log s has mean 0, so the Jacobian Π 1/s is 1.
    """
    sizes = abs(residuals) / scale
    working = np.log(scale) + sizes / sizes.mean() - 1
    ridge = fit_ridge(functions, working, [1, len(functions) - 1])
    log_scale = (ridge.weights @ functions).clip(-8, 8)
    return np.exp(log_scale - log_scale.mean()), _parameters(ridge)


def _parameters(ridge: Ridge) -> float:
    """Σ (1 - λ A⁻¹ᵢᵢ)."""
    return float(np.sum(1 - ridge.ridges * (ridge.inverse**2).sum(axis=0)))


def _model(target: Array, mean: Array, scale: Array, parameters: float) -> Model:
    """Akaike's estimate of the likelihood of new rows, with Hurvich and Tsai's correction for few rows."""
    rows = len(target)
    cost = parameters * rows / max(rows - parameters - 3, 1e-3)
    return Model(log_likelihood((target - mean) / scale) - cost, target, mean, scale)
