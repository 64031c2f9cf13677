"""What the scores built on errors alone have in common."""

import numpy as np

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Component, Family, Nodes, Pair, Structure
from cgsearch.models.covariance import correlations, fit_precision
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores import screening
from cgsearch.scores.base import Prospects, Score
from cgsearch.support.arrays import Array, normal_scores, standardise, tie_means
from cgsearch.tables.table import Table

PROMISING = 5.0  # nats that a cheap test must find before an edge is worth a fit
JITTER = 1e-9  # keeps a correlation matrix invertible when errors are exactly related

Residual = tuple[int, Nodes | Component]
"""A node with its parents, or with its connected set of errors if it has one: all that its residual depends on."""


class NumericScore(Score):
    """A score for columns of numbers."""

    def check(self, table: Table) -> None:
        for node, name in enumerate(table.names):
            if table.levels[node] and node not in table.inputs:  # a season is only ever a parent
                raise UserError(
                    f"The score {self.name!r} cannot take the categorical column {name!r}."
                    " Use the score 'evidence', or exclude the column."
                )

    def parent_prospects(self, work: Workspace, family: Family) -> Prospects | None:
        if not _worth_screening(work):
            return None
        return screening.parent_prospects(work, family, [error_scores(work, family)], PROMISING)

    def link_prospects(self, work: Workspace, graph: Structure) -> list[Pair] | None:
        if not _worth_screening(work):
            return None
        errors = np.array([error_scores(work, graph.family(node)) for node in range(graph.size)])
        return screening.link_prospects(errors, PROMISING / 2)


def _worth_screening(work: Workspace) -> bool:
    """On a narrow table every edge can be tried. Screening also needs an error for every row."""
    return work.table.size > 6 and work.regressor.residuals != "split"


def tied_normal_scores(values: Array) -> Array:
    """Normal scores in which tied values share one score, so row order cannot pass for signal."""
    scores, ordered = normal_scores(values), np.sort(values)
    if (ordered[1:] > ordered[:-1]).all():
        return scores
    return standardise(tie_means(scores, values)) if ordered[0] < ordered[-1] else np.zeros(len(values))


@cached
def error_scores(work: Workspace, family: Family) -> Array:
    return tied_normal_scores(work.fit(family).errors)


def fitted_precision(errors: Array, component: Component) -> Array:
    """The inverse of the IPF fit to the correlations of standardised errors, which come one to a row."""
    return fit_precision(correlations(errors, 1 - JITTER), component.local_links, tolerance=1e-5)


def residuals(graph: Structure) -> list[Residual]:
    """The residual of each node, in order."""
    found: list[Residual] = list(enumerate(graph.parents))
    for component in graph.components(range(graph.size)):
        for node, _ in component.families:
            found[node] = node, component
    return found


def whitened(work: Workspace, node: int, component: Component) -> Array:
    """A node's share of Σ^(-1/2) z, where z holds the normal scores of the component's errors and Σ is their IPF fit.

    Under the true graph these are independent. Residuals of the errors on each other are not: if two errors have
    correlation r, those residuals have correlation -r.
    """
    return _whitened_together(work, component)[[family.node for family in component.families].index(node)]


@cached
def _whitened_together(work: Workspace, component: Component) -> Array:
    scores = np.array([error_scores(work, family) for family in component.families])
    values, vectors = np.linalg.eigh(fitted_precision(scores, component))
    return (vectors * np.sqrt(values.clip(0))) @ vectors.T @ scores
