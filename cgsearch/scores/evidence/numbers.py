"""The evidence for the parents of a column of numbers."""

from typing import NamedTuple

import numpy as np

from cgsearch.arrays import Array
from cgsearch.regressors.base import Fit
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.scale import rescale
from cgsearch.scores.evidence.targets import targets
from cgsearch.structure import Family, Nodes
from cgsearch.workspace import Workspace


class Explained(NamedTuple):
    nats: float
    """A log marginal likelihood."""
    errors: Array


def explain_numbers(work: Workspace, family: Family, controls: Array | None = None) -> Explained:
    """The best model g(x) = f(parents) + s(parents) e, where g is the identity or the log and s may be constant."""
    models = []
    for target in targets(work, family.node):
        errors, cost = regress_controlled(work, target.values, family.parents, controls)
        models.append(Explained(log_likelihood(errors) - cost + target.log_jacobian, errors))
        if scaled := rescale(work, errors, target.values - errors, family.parents):
            nats = log_likelihood(scaled.errors) - cost - scaled.cost + target.log_jacobian
            models.append(Explained(nats, scaled.errors))
    return max(models, key=lambda model: model.nats)


def regress_controlled(work: Workspace, target: Array, parents: Nodes, controls: Array | None) -> Fit:
    """Fit target = f(parents) + βᵀcontrols + noise, and leave βᵀcontrols in the errors.

    β comes from regressing what the parents leave of the target on what they leave of the controls (Robinson, 1988).
    """
    fit = work.regress(target, parents)
    if controls is None:
        return fit
    left = np.array([work.regress(control, parents).errors for control in controls])
    shared = np.linalg.solve(left @ left.T + np.eye(len(left)), left @ fit.errors) @ controls
    errors, cost = work.regress(target - shared, parents)
    return Fit(errors + shared, cost)
