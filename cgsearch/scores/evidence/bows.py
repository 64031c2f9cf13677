"""Joint fits, for errors that depend on an ancestor's error, as at a bow.

Regressed alone, such a node absorbs the part of the ancestor's error that its parents explain. Its true error is

    uⱼ = eⱼ + Σₖ cⱼₖ vⱼₖ,

where e is the error of a fit alone, and vⱼₖ is the ancestor's eₖ regressed on the parents of j. So a few numbers c
stand for the joint fit of all the functions and the covariance.
"""

from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Component, Family, Nodes, Pair, Structure, reach
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.covariance import fit_precision
from cgsearch.scores.evidence.nodes import error_scores, explain
from cgsearch.support.arrays import Array

LEAST_GAIN = 2.0  # nats; a joint fit that promises less is not followed up


class Bowed(NamedTuple):
    """A component in which some nodes descend from others. No chain graph has one."""

    component: Component
    descents: tuple[Pair, ...]
    """Pairs (descendant, ancestor) of positions in the component."""


def with_descents(graph: Structure, component: Component) -> Component | Bowed:
    nodes = [family.node for family in component.families]
    if reach([parent for family in component.families for parent in family.parents], graph.parents).isdisjoint(nodes):
        return component
    ancestors = [reach(family.parents, graph.parents) for family in component.families]
    descents = [(j, k) for j, above in enumerate(ancestors) for k, node in enumerate(nodes) if node in above]
    return Bowed(component, tuple(descents))


def joint_errors(work: Workspace, bowed: Bowed) -> dict[int, Array]:
    """The errors that change in a joint fit, by position. The c minimise log|Σ|, for Σ their fitted covariance."""
    from scipy.optimize import minimize  # slow to import, and some tables never need it

    families, links = bowed.component.families, bowed.component.local_links
    descents = [(j, k) for j, k in bowed.descents if not work.table.levels[families[j].node]]
    if not descents:
        return {}
    errors = np.array([explain(work, family).errors for family in families])
    spreads = errors.std(axis=1, keepdims=True)
    vectors = np.vstack([errors / spreads, *(_explained(work, families[k], families[j].parents) for j, k in descents)])
    covariance = np.cov(vectors) + 1e-4 * np.eye(len(vectors))
    mixing = np.eye(len(families), len(vectors))
    free = np.array([j for j, _ in descents]), np.arange(len(families), len(vectors))

    def loss(c: Array) -> tuple[float, Array]:
        """n/2 log|Σ|, and its gradient."""
        mixing[free] = c
        mixed = mixing @ covariance
        precision = fit_precision(mixed @ mixing.T, links, tolerance=1e-3)
        return -work.table.rows / 2 * np.linalg.slogdet(precision)[1], work.table.rows * (precision @ mixed)[free]

    alone, slope = loss(np.zeros(len(descents)))
    if slope @ slope < LEAST_GAIN * work.table.rows / 10:  # even where the loss is flat, there is too little to gain
        return {}
    best = minimize(loss, np.zeros(len(descents)), jac=True, method="L-BFGS-B", options={"ftol": 1e-3, "maxfun": 20})
    mixing[free] = best.x
    return {j: mixing[j] @ vectors * spreads[j] for j, _ in descents if alone - best.fun > LEAST_GAIN}


@cached
def _explained(work: Workspace, family: Family, parents: Nodes) -> Array:
    scores = error_scores(work, family, None).astype(float)
    return scores - work.regress(scores, parents).errors
