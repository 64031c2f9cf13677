"""The default score of a pair of numbers."""

from math import e, log, pi
from typing import NamedTuple

import numpy as np

from cgsearch.arrays import Array, standardise, tame
from cgsearch.regressors.basis import basis
from cgsearch.regressors.ridge import Ridge, fit_ridge
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.targets import SKEWED, untie
from cgsearch.structure import Family
from cgsearch.workspace import Workspace, cached

GOLDEN = (5**0.5 - 1) / 2
LEAST_SHARE = 12 / (12 + 2 * pi * e)  # of the variance: with less, a cell would have a probability above 1
NOISE_FLOOR = 0.0015  # keeps the score of an exact relation finite
WILD = 9.0  # median absolute errors: six standard deviations of a Gaussian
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
    """`evidence` for two columns of numbers, with its basis, error density and prices, and a closer fit.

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
    rows, models = work.table.rows, []
    for target, log_jacobian, dither in _targets(work, family.node):
        if family.parents:
            fits = _fits(basis(work, *family.parents).astype(float), target)
        else:
            fits = [(np.zeros(rows), np.ones(rows), 0.0)]
        for mean, scale, parameters in fits:
            cost = parameters * rows / max(rows - parameters - 3, 1e-3)  # Akaike's, corrected for few rows
            nats = _log_likelihood((target - mean) / scale, dither / scale) + log_jacobian - cost
            models.append(Model(nats, target, mean, scale))
    return max(models, key=lambda model: model.nats)


@cached
def _targets(work: Workspace, node: int) -> tuple[tuple[Array, float, Array], ...]:
    """The column and, if positive and skewed, its log: each with its log Jacobian, and the dither that parts its ties.

    The dither is a golden-ratio sequence along the other column. That is even at every scale, so unlike random
    offsets it adds almost no noise to the score.
    """
    column = work.table.column(node)
    offsets = np.empty(len(column))
    offsets[np.lexsort((work.table.column(1 - node), column))] = np.arange(len(column)) * GOLDEN % 1 - 0.5
    values = tame(untie(column, offsets))
    scales = [(values, 0.0)]
    if values.min() > 0 and np.mean(standardise(values) ** 3) >= SKEWED:
        scales.append((np.log(values), -np.log(values).sum()))
    _, tie, counts = np.unique(column, return_inverse=True, return_counts=True)
    noise = NOISE_FLOOR * np.random.default_rng(node).standard_normal(len(column))
    found = []
    for scaled, log_jacobian in scales:
        target = standardise(scaled)
        dither = target - (np.bincount(tie, target) / counts)[tie]
        log_jacobian += len(column) * log(values.std() / scaled.std())
        found.append((target + noise * _typical_size(target - np.median(target)), log_jacobian, dither))
    return tuple(found)


def _log_likelihood(errors: Array, dither: Array) -> float:
    """That of `evidence`, or a Gaussian's with the dither's variance taken out (Sheppard's correction).

    Without this a coarsely rounded column pays for its dither as an effect, and so passes for the cause.
    """
    variance = max((errors - dither).var(), LEAST_SHARE * errors.var())
    return max(log_likelihood(errors), -len(errors) / 2 * log(variance))


def _fits(functions: Array, target: Array) -> list[tuple[Array, Array, float]]:
    """The mean, scale and effective parameters: with a constant scale, and after refitting the two in turn."""
    scale = np.ones(len(target))
    mean, parameters = _fit_mean(functions, target, scale)
    for _ in range(2):
        mean, parameters = _fit_mean(functions, target, _discount(target - mean))
    constant = mean, scale, parameters
    for _ in range(ROUNDS):
        scale, scale_parameters = _refit_scale(functions[:SCALE_FUNCTIONS], target - mean, scale)
        mean, parameters = _fit_mean(functions, target, scale * _discount((target - mean) / scale))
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
    sizes /= _discount(sizes)
    working = np.log(scale) + sizes / sizes.mean() - 1
    ridge = fit_ridge(functions, working, [1, len(functions) - 1])
    log_scale = (ridge.weights @ functions).clip(-8, 8)
    return np.exp(log_scale - log_scale.mean()), _parameters(ridge)


def _discount(errors: Array) -> Array:
    """What to divide each error by so that none is wild: 1 for all the others."""
    return np.maximum(1, abs(errors) / (WILD * _typical_size(errors)))


def _typical_size(errors: Array) -> float:
    return float(np.median(abs(errors))) + 1e-12


def _parameters(ridge: Ridge) -> float:
    """Σ (1 - λ A⁻¹ᵢᵢ)."""
    return float(np.sum(1 - ridge.ridges * (ridge.inverse**2).sum(axis=0)))
