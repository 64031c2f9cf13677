"""The penalised likelihood of Gaussian errors."""

from math import e, log, pi
from typing import Literal

import numpy as np

from cgsearch.graphs.structure import Component, Family
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.residuals import NumericScore, fitted_precision
from cgsearch.support.arrays import Array, standardise

LEAST_VARIANCE = 1e-20  # as a share of the column's: an exact fit would otherwise score infinity


class GaussianBic(NumericScore):
    """The Gaussian log-likelihood of the errors in the data's units, less a price for edges and for fits.

    The errors' covariance is fitted to the undirected edges by IPF. With R the fitted correlation matrix,

        log L = -n/2 Σ log(2πe mean(errors²)) - n/2 log det R
    """

    name = "gaussian-bic"

    count: Literal["parameters", "edges"] = "parameters"
    """With "edges", each edge costs log(n) / 2 and that is all, which lets a flexible fit overfit. With "parameters",
    each fit also pays its regressor's cost, and each edge 2 log(columns) more, as in the extended BIC."""

    def family(self, work: Workspace, family: Family) -> float:
        errors, cost = work.fit(family)
        least = LEAST_VARIANCE * work.table.column(family.node).var() or LEAST_VARIANCE
        penalty = len(family.parents) * self._edge_price(work, len(errors)) + cost * (self.count == "parameters")
        return -len(errors) * max(self.entropy(errors), gaussian_entropy(least)) - penalty

    def component(self, work: Workspace, component: Component) -> float:
        errors = np.array([self.as_gaussian(work, family) for family in component.families])
        rows = errors.shape[1]
        log_det = np.linalg.slogdet(fitted_precision(errors, component))[1]
        return float(rows / 2 * log_det - len(component.links) * self._edge_price(work, rows))

    def entropy(self, errors: Array) -> float:
        """Minus the log-likelihood of a row."""
        return gaussian_entropy(errors.var())

    def as_gaussian(self, work: Workspace, family: Family) -> Array:
        """A family's errors on the scale of a standard normal."""
        return _standard_errors(work, family)

    def _edge_price(self, work: Workspace, rows: int) -> float:
        return log(rows) / 2 + 2 * log(work.table.size) * (self.count == "parameters")


@cached
def _standard_errors(work: Workspace, family: Family) -> Array:
    return standardise(work.fit(family).errors)


def gaussian_entropy(variance: float) -> float:
    return log(2 * pi * e * variance) / 2 if variance else -np.inf
