"""The evidence for the parents of a column of numbers."""

from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.regressors.base import Fit
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.evidence.density import efficient_errors, gaussian_likelihood, grouped_gain, log_likelihood
from cgsearch.scores.evidence.groups import trait_gain, varying, without_groups
from cgsearch.scores.evidence.scale import discount, fit_scale, fit_unequal
from cgsearch.scores.evidence.targets import Target, targets
from cgsearch.support.arrays import Array

UNEVEN = 0.45  # the standard deviation of the log scale at which a weighted fit is worth its time
WILD_SHARE = 0.3  # likewise, the share of the squared error that is wild
SHAPED = 0.15  # likewise, the shape
WORTH_ANOTHER_REFIT = 20.0  # nats
MOST_REFITS = 2
LUCK, MOST_LUCK = 30.0, 15.0  # nats a parent: for each unit of shape, and at most


class Explained(NamedTuple):
    nats: float
    """A log marginal likelihood."""
    errors: Array


class _Model(NamedTuple):
    """target = f(parents) + scale · errors."""

    nats: float
    target: Target
    scale: Array | None
    errors: Array
    shape: float
    """The nats a row that the errors' own density gains over a Gaussian: 0.18 if uniform, 0.42 if exponential."""


def explain_numbers(work: Workspace, family: Family) -> Explained:
    """The best model g(x) = f(parents) + s(parents) e, where g is the identity or the log and s may be constant.

    The errors may have a shape of their own in each category of one parent. Without that, a category would be fitted
    more freely as an effect than as a cause.

    A sharp density turns the slightest change in f into nats, so it makes each parent pay for that luck.
    """
    parents = varying(work.table, family.parents)
    best = (_kept_fit if work.table.groupings else _fit)(work, Family(family.node, parents))
    nats, errors = best.nats - min(LUCK * best.shape, MOST_LUCK) * len(parents), best.errors
    if parents != family.parents and best.target.grouped_errors is not None:
        gain, change = trait_gain(work, best.target.grouped_errors, family.parents)
        nats, errors = nats + gain, errors + change / (1 if best.scale is None else best.scale)
    return Explained(nats, errors)


def _fit(work: Workspace, family: Family) -> _Model:
    options, parents = targets(work, family.node), family.parents
    if work.table.groupings:
        options = tuple(without_groups(work, target, parents) for target in options)
    best = _best(*(_model(work, g, parents, work.regress(g.values, parents)) for g in options))
    if parents:
        best = _sharpened(work, _reweighted(work, best, parents), parents)
    categories = [work.table.column(parent) for parent in parents if work.table.levels[parent]]
    return best._replace(nats=best.nats + max([0.0, *(grouped_gain(best.errors, codes) for codes in categories)]))


_kept_fit = cached(_fit)  # for the families that differ only in traits


def _model(work: Workspace, target: Target, parents: Nodes, fit: Fit) -> _Model:
    """A fit of f, with a scale if that pays."""

    def scored(errors: Array, scale: Array | None, dither: float, cost: float) -> _Model:
        nats = log_likelihood(errors, dither)
        shape = (nats - gaussian_likelihood(errors, dither)) / len(errors)
        return _Model(nats + target.log_jacobian - cost, target, scale, errors, shape)

    plain = scored(fit.errors, None, target.dither, fit.cost)
    if not (scale := fit_scale(work, fit.errors, target.values - fit.errors, parents)):
        return plain
    return _best(plain, scored(fit.errors / scale.values, scale.values, 0.0, fit.cost + scale.cost))


def _reweighted(work: Workspace, model: _Model, parents: Nodes) -> _Model:
    """Where the errors are very unequal or a few are wild, weight the rows, and fit f and s again."""
    for _ in range(MOST_REFITS):
        spread = discount(model.errors)
        wild = np.square(model.errors / spread).sum() < (1 - WILD_SHARE) * (model.errors @ model.errors)
        if not wild and (model.scale is None or np.log(model.scale).std() < UNEVEN):
            break
        spread *= 1 if model.scale is None else model.scale
        if not (fit := fit_unequal(work, model.target.values, parents, spread)):
            break
        before, model = model.nats, _best(model, _model(work, model.target, parents, fit))
        if model.nats < before + WORTH_ANOTHER_REFIT:
            break
    return model


def _sharpened(work: Workspace, model: _Model, parents: Nodes) -> _Model:
    """Where the errors are far from Gaussian, least squares blurs them: take one step towards their own best f."""
    if model.scale is not None or model.shape < SHAPED:
        return model
    working = efficient_errors(model.errors)
    errors, cost = work.regress(model.target.values - model.errors + working, parents)
    return _best(model, _model(work, model.target, parents, Fit(errors + model.errors - working, cost)))


def _best(*models: _Model) -> _Model:
    return max(models, key=lambda model: model.nats)
