"""What the scores built on errors alone have in common."""

import numpy as np
from scipy.special import ndtri

from cgsearch.arrays import Array, standardise
from cgsearch.errors import UserError
from cgsearch.scores.base import Score
from cgsearch.scores.covariance import fit_covariance
from cgsearch.structure import Component, Family, Structure
from cgsearch.table import Table
from cgsearch.workspace import Workspace, cached

JITTER = 1e-9  # keeps a correlation matrix invertible when errors are exactly related

Residual = tuple[Family, Component | None]
"""A node's error, once its dependence on the others in its connected set, if it has one, is taken out."""


class NumericScore(Score):
    """A score for columns of numbers."""

    def check(self, table: Table) -> None:
        for name, levels in zip(table.names, table.levels, strict=True):
            if levels:
                raise UserError(
                    f"The score {self.name!r} cannot take the categorical column {name!r}."
                    " Use the score 'evidence', or exclude the column."
                )


def tied_normal_scores(values: Array) -> Array:
    """Φ⁻¹(rank / (n + 1)) at unit variance. Tied values share their mean rank, so row order cannot pass for signal."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return standardise(ndtri((counts.cumsum() - (counts - 1) / 2) / (len(values) + 1))[level])


@cached
def error_scores(work: Workspace, family: Family) -> Array:
    return tied_normal_scores(work.fit(family).errors)


def fitted_correlation(errors: Array, component: Component) -> Array:
    """The IPF fit to the correlations of standardised errors, which come one to a row."""
    place = {family.node: index for index, family in enumerate(component.families)}
    sample = (1 - JITTER) / errors.shape[1] * (errors @ errors.T)
    np.fill_diagonal(sample, 1)
    return fit_covariance(sample, [(place[a], place[b]) for a, b in component.links])


@cached
def _whitened_together(work: Workspace, component: Component) -> Array:
    scores = np.array([error_scores(work, family) for family in component.families])
    values, vectors = np.linalg.eigh(fitted_correlation(scores, component))
    return (vectors / np.sqrt(values)) @ vectors.T @ scores


def whitened(work: Workspace, family: Family, component: Component) -> Array:
    """A node's share of Σ^(-1/2) z, where z holds the normal scores of the component's errors and Σ is their IPF fit.

    Under the true graph these are independent. Residuals of the errors on each other are not: if two errors have
    correlation r, those residuals have correlation -r.
    """
    return _whitened_together(work, component)[component.families.index(family)]


def residuals(graph: Structure) -> list[Residual]:
    """The residual of each node, in order."""
    found: list[Residual] = [(Family(*family), None) for family in enumerate(graph.parents)]
    for component in graph.components(range(graph.size)):
        for family in component.families:
            found[family.node] = family, component
    return found
