"""The default score of a pair of numbers."""

from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.regressors.basis import basis
from cgsearch.models.regressors.ridge import Ridge, fit_ridge
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.scale import discount
from cgsearch.scores.evidence.targets import targets, untie
from cgsearch.support.arrays import Array, tie_means
from cgsearch.tables.table import Table

GOLDEN = (5**0.5 - 1) / 2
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
    """`evidence` for two columns of numbers, with its targets, basis, density and prices, and a closer fit.

    The effect's mean and scale are always fitted jointly, where a search does so only when it must. And a
    fit is charged its effective parameters, not its Occam factor: the cause's density is judged on rows left out,
    and this judges the effect by the same yardstick.
    """

    def family(self, work: Workspace, family: Family) -> float:
        return best_model(work, family).nats - self._arrow_price(work.table, work.table.rows) * len(family.parents)

    def errors(self, work: Workspace, family: Family) -> Array:
        return best_model(work, family).errors


@cached
def best_model(work: Workspace, family: Family) -> Model:
    """The best of the column and its logarithm, each with a constant or a varying scale."""
    rows, models = work.table.rows, []
    for target, log_jacobian, dither in _targets(work, family.node):
        if family.parents:
            fits = _fits(basis(work, *family.parents).astype(float), target)
        else:
            fits = [(np.zeros(rows), np.ones(rows), 0.0)]
        for mean, scale, parameters in fits:
            cost = parameters * rows / max(rows - parameters - 3, 1e-3)  # Akaike's, corrected for few rows
            errors = (target - mean) / scale
            nats = log_likelihood(errors, errors.var() - (errors - dither / scale).var()) + log_jacobian - cost
            models.append(Model(nats, target, mean, scale))
    return max(models, key=lambda model: model.nats)


@cached
def _targets(work: Workspace, node: int) -> tuple[tuple[Array, float, Array], ...]:
    """Each target of `evidence`, with its log Jacobian and the dither that parts its ties.

    The dither is a golden-ratio sequence along the other column. That is even at every scale, so unlike random
    offsets it adds almost no noise to the score.
    """
    column = work.table.column(node)
    offsets = np.empty(len(column))
    offsets[np.lexsort((work.table.column(1 - node), column))] = np.arange(len(column)) * GOLDEN % 1 - 0.5
    untied = Workspace(Table.of(untie(column, offsets)[:, None]), work.regressor)
    return tuple(
        (target.values, target.log_jacobian, target.values - tie_means(target.values, column))
        for target in targets(untied, 0)
    )


def _fits(functions: Array, target: Array) -> list[tuple[Array, Array, float]]:
    """The mean, scale and effective parameters: with a constant scale, and after refitting the two in turn."""
    scale = np.ones(len(target))
    mean, parameters = _fit_mean(functions, target, scale)
    for _ in range(2):
        mean, parameters = _fit_mean(functions, target, discount(target - mean))
    constant = mean, scale, parameters
    for _ in range(ROUNDS):
        scale, scale_parameters = _refit_scale(functions[:SCALE_FUNCTIONS], target - mean, scale)
        mean, parameters = _fit_mean(functions, target, scale * discount((target - mean) / scale))
    return [constant, (mean, scale, parameters + scale_parameters + 1)]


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
    sizes /= discount(sizes)
    working = np.log(scale) + sizes / sizes.mean() - 1
    ridge = fit_ridge(functions, working, [1, len(functions) - 1])
    log_scale = (ridge.weights @ functions).clip(-8, 8)
    return np.exp(log_scale - log_scale.mean()), _parameters(ridge)


def _parameters(ridge: Ridge) -> float:
    """Σ (1 - λ A⁻¹ᵢᵢ)."""
    return float(np.sum(1 - ridge.ridges * (ridge.inverse**2).sum(axis=0)))
