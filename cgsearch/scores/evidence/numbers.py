"""The evidence for the parents of a column of numbers."""

from typing import NamedTuple

import numpy as np

from cgsearch.arrays import Array
from cgsearch.regressors.base import Fit
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.scale import discount, fit_scale
from cgsearch.scores.evidence.targets import Target, targets
from cgsearch.structure import Family, Nodes
from cgsearch.workspace import Workspace

UNEVEN = 0.45  # the standard deviation of the log scale at which a weighted fit is worth its time
WILD_SHARE = 0.3  # likewise, the share of the squared error that is wild
WORTH_ANOTHER_REFIT = 20.0  # nats
MOST_REFITS = 2


class Explained(NamedTuple):
    nats: float
    """A log marginal likelihood."""
    errors: Array


class _Model(NamedTuple):
    """target = f(parents) + scale · errors."""

    nats: float
    target: Target
    scale: Array
    errors: Array


def explain_numbers(work: Workspace, family: Family) -> Explained:
    """The best model g(x) = f(parents) + s(parents) e, where g is the identity or the log and s may be constant.

    Where the errors are very unequal or a few are wild, the rows are weighted, and f and s are fitted again.
    """
    parents = family.parents
    best = _best(*(_model(work, g, parents, work.regress(g.values, parents)) for g in targets(work, family.node)))
    for _ in range(MOST_REFITS if parents else 0):
        wildness = discount(best.errors)
        tamed = np.square(best.errors / wildness).sum() / (best.errors @ best.errors)
        if np.log(best.scale).std() < UNEVEN and tamed > 1 - WILD_SHARE:
            break
        if not (fit := work.regressor.fit_weighted(work, best.target.values, parents, best.scale * wildness)):
            break
        before, best = best.nats, _best(best, _model(work, best.target, parents, fit))
        if best.nats < before + WORTH_ANOTHER_REFIT:
            break
    return Explained(best.nats, best.errors)


def _model(work: Workspace, target: Target, parents: Nodes, fit: Fit) -> _Model:
    """A fit of f, with a scale if that pays."""
    shared = target.log_jacobian - fit.cost
    plain = _Model(shared + log_likelihood(fit.errors, target.dither), target, np.ones(1), fit.errors)
    if not (scale := fit_scale(work, fit.errors, target.values - fit.errors, parents)):
        return plain
    errors = fit.errors / scale.values
    return _best(plain, _Model(shared + log_likelihood(errors) - scale.cost, target, scale.values, errors))


def _best(*models: _Model) -> _Model:
    return max(models, key=lambda model: model.nats)
