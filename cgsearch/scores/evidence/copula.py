"""The evidence that a connected set of errors depend on each other."""

from math import e, log1p, sqrt

import numpy as np

from cgsearch.graphs.structure import Component, Pair
from cgsearch.models.workspace import Workspace
from cgsearch.scores.covariance import correlations, fit_precision
from cgsearch.scores.evidence.bows import Bowed, joint_errors
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.nodes import error_scores, explain
from cgsearch.support.arrays import Array, normal_scores

REFIT_PRICE = 1.0
SHRINK = 1 - 1e-4  # keeps identical errors finite


def dependence(work: Workspace, component: Component) -> float:
    """The nats gained over independent errors, under a Gaussian copula with the component's Markov graph.

    Where a trait is among them, there is one error for each group.
    """
    grouping = work.table.grouping_of(*(family.node for family in component.families))
    return _copula([error_scores(work, family, grouping) for family in component.families], component.local_links)


def bowed_dependence(work: Workspace, bowed: Bowed) -> float:
    """The same with the nodes fitted jointly, where that is better."""
    families, alone = bowed.component.families, dependence(work, bowed.component)
    if work.table.grouping_of(*(family.node for family in families)) or not (refitted := joint_errors(work, bowed)):
        return alone
    scores, change = [error_scores(work, family, None) for family in families], 0.0
    for place, errors in refitted.items():
        change += log_likelihood(errors) - log_likelihood(explain(work, families[place]).errors) - REFIT_PRICE
        scores[place] = normal_scores(errors)
    return max(alone, change + _copula(scores, bowed.component.local_links))


def _copula(scores: list[Array], links: list[Pair]) -> float:
    """-n/2 log|Σ|, for Σ the fitted correlation of the normal scores. On a tree, |Σ| = Π (1 - r²) over the links.

    The ranks of n rows agree by chance once in n!, so r is shrunk until no link gains more than log n!.
    """
    rows = len(scores[0])
    shrink = min(SHRINK, sqrt(max(1 - (e / rows) ** 2, 0)))
    if len(links) < len(scores):
        return -rows / 2 * sum(log1p(-((shrink * float(scores[a] @ scores[b]) / rows) ** 2)) for a, b in links)
    sample = correlations(np.array(scores, float), shrink)
    return rows / 2 * float(np.linalg.slogdet(fit_precision(sample, links, tolerance=1e-3))[1])
