"""The evidence for the parents of a column of numbers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cgsearch.arrays import Array
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.scale import discount, fit_scale
from cgsearch.scores.evidence.targets import Target, targets
from cgsearch.structure import Family, Nodes
from cgsearch.workspace import Workspace

UNEVEN = 0.45  # the standard deviation of the rows' log weights at which a weighted fit is worth its time
WILD_SHARE = 0.3  # of the squared error
WORTH_ANOTHER_ROUND = 20.0  # nats
MOST_ROUNDS = 3


class Explained(NamedTuple):
    nats: float
    """A log marginal likelihood."""
    errors: Array


def explain_numbers(work: Workspace, family: Family) -> Explained:
    """The best model g(x) = f(parents) + s(parents) e, where g is the identity or the log and s may be constant."""
    models = (model for target in targets(work, family.node) for model in _models(work, target, family.parents))
    return max(models, key=lambda model: model.nats)


def _models(work: Workspace, target: Target, parents: Nodes) -> Iterator[Explained]:
    """Fit f, and then s. Where the errors are very unequal or a few are wild, weigh the rows and fit both again."""
    fit, best = work.regress(target.values, parents), -np.inf
    for rounds_left in range(MOST_ROUNDS - 1, -1, -1):
        nats = log_likelihood(fit.errors, target.dither) + target.log_jacobian - fit.cost
        yield Explained(nats, fit.errors)
        errors, spread = fit.errors, np.ones(1)
        if scale := fit_scale(work, errors, target.values - errors, parents):
            errors, spread = errors / scale.values, scale.values
            scaled = log_likelihood(errors) + target.log_jacobian - fit.cost - scale.cost
            yield Explained(scaled, errors)
            nats = max(nats, scaled)
        if not (parents and rounds_left and nats > best + WORTH_ANOTHER_ROUND):
            return
        best, wildness = nats, discount(errors)
        if np.log(spread).std() < UNEVEN and np.square(errors / wildness).sum() > (1 - WILD_SHARE) * (errors @ errors):
            return
        if not (weighted := work.regressor.fit_weighted(work, target.values, parents, spread * wildness)):
            return
        fit = weighted
