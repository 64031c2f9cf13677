"""Joint fits, for errors that depend on an ancestor's error, as at a bow.

Regressed alone, such a node absorbs the part of the other error that its parents explain. Its true error is

    uⱼ = eⱼ + Σₖ cⱼₖ vⱼₖ,

where e is the error of a fit alone, and vⱼₖ is eₖ regressed on the parents of j. So a few numbers c stand for the
joint fit of all the functions and the covariance.
"""

import numpy as np

from cgsearch.arrays import Array
from cgsearch.regressors.basis import COARSE_FUNCTIONS, coarse_basis
from cgsearch.scores.covariance import fit_precision
from cgsearch.scores.evidence.nodes import error_scores, explain
from cgsearch.structure import Component, Family, Nodes
from cgsearch.workspace import Workspace, cached

WORTH_A_JOINT_FIT = 4.0  # nats
LEAST_SHARE = 0.02


def needs_joint_fit(work: Workspace, component: Component) -> bool:
    """Whether a fit has absorbed some nats of a link's dependence, or a bow's parent shows in the child's neighbour.

    The second is all that is left to see where the parent is a root, whose error is absorbed whole.
    """
    families = {family.node: family for family in component.families}
    ends = [(families[a], families[b]) for link in component.links for a, b in (link, link[::-1])]
    bows = [(family, other) for family, other in ends if other.node in family.parents]
    anchors = [(parent, third) for child, parent in bows for end, third in ends if end == child and third != parent]
    return any(_absorbed(work, *end) > WORTH_A_JOINT_FIT for end in ends) or any(
        _nats(work, *pair) > WORTH_A_JOINT_FIT for pair in anchors
    )


def joint_errors(work: Workspace, component: Component) -> dict[int, Array]:
    """The errors that change in a joint fit, by position. The c minimise log|Σ|, for Σ their covariance under the links."""
    from scipy.optimize import minimize  # slow to import, and most tables never need it

    families, size = component.families, len(component.families)
    links = component.local_links
    leaks = [
        (index, _explained(work, other, family.parents))
        for index, family in enumerate(families)
        for other in families
        if other != family and not work.table.levels[family.node] and _share(work, family, other) > LEAST_SHARE
    ]
    if not leaks:
        return {}
    errors = np.array([explain(work, family).errors for family in families])
    spreads = errors.std(axis=1, keepdims=True)
    vectors = np.vstack([errors / spreads, *(leak for _, leak in leaks)])
    covariance = np.cov(vectors) + 1e-4 * np.eye(len(vectors))
    free = [index for index, _ in leaks], range(size, len(vectors))
    mixing = np.eye(size, len(vectors))

    def log_determinant(c: Array) -> tuple[float, Array]:
        mixing[free] = c
        precision = fit_precision(mixing @ covariance @ mixing.T, links, tolerance=1e-3)
        return -np.linalg.slogdet(precision)[1], 2 * (precision @ mixing @ covariance)[free]

    options = {"ftol": 0.1 / work.table.rows, "maxfun": 30}
    mixing[free] = minimize(log_determinant, np.zeros(len(leaks)), jac=True, method="L-BFGS-B", options=options).x
    return {index: mixing[index] @ vectors * spreads[index] for index in sorted(set(free[0]))}


@cached
def _absorbed(work: Workspace, family: Family, other: Family) -> float:
    """If the parents explain a share R² of the other error, r² is left where a joint fit finds r² / (1 - R²)."""
    share = _share(work, family, other)
    return share and _nats(work, family, other) * share / (1 - share)


def _nats(work: Workspace, family: Family, other: Family) -> float:
    """n r² / 2, for r the correlation of two errors."""
    return float(error_scores(work, family) @ error_scores(work, other)) ** 2 / (2 * work.table.rows)


def _share(work: Workspace, family: Family, other: Family) -> float:
    """About how much of the other error a family's parents explain."""
    return min(sum(_column_share(work, other, parent) for parent in family.parents if parent not in other.parents), 0.9)


@cached
def _column_share(work: Workspace, family: Family, node: int) -> float:
    """The share of a family's error that one column explains, beyond what chance might."""
    products = coarse_basis(work, node) @ error_scores(work, family)
    return max(float(products @ products) / work.table.rows - 4 * COARSE_FUNCTIONS, 0) / work.table.rows


@cached
def _explained(work: Workspace, family: Family, parents: Nodes) -> Array:
    scores = error_scores(work, family).astype(float)
    return scores - work.regress(scores, parents).errors
