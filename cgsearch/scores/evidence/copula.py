"""The evidence that a connected set of errors depend on each other."""

from math import log1p

import numpy as np

from cgsearch.scores.covariance import fit_covariance
from cgsearch.scores.evidence.nodes import absorbed, error_scores, explain
from cgsearch.structure import Component, Family, Pair
from cgsearch.workspace import Workspace

WORTH_A_REFIT = 4.0  # nats
SHRINK = 1 - 1e-4  # keeps identical errors finite


def dependence(work: Workspace, component: Component) -> float:
    """The nats gained over independent errors, under a Gaussian copula with the component's Markov graph.

    Where a neighbour's error shows in a node's parents, as at a bow, the node's own fit has absorbed part of it. The
    node is then fitted again with that error held fixed, and the better of the two accounts counts.
    """
    families = {family.node: family for family in component.families}
    controls: dict[int, tuple[Family, ...]] = {}
    for link in component.links:
        for node, other in link, link[::-1]:
            if families[node].parents and absorbed(work, families[node], families[other]) > WORTH_A_REFIT:
                controls[node] = (*controls.get(node, ()), families[other])
    plain = _copula(work, component, {})
    if not controls:
        return plain
    refits = [
        explain(work, families[j], held).nats - explain(work, families[j], ()).nats for j, held in controls.items()
    ]
    return max(plain, sum(refits) + _copula(work, component, controls))


def _copula(work: Workspace, component: Component, controls: dict[int, tuple[Family, ...]]) -> float:
    """-n/2 log|Σ|, for Σ the fitted correlation of the errors' normal scores.

    A link to a leaf adds -n/2 log(1 - r²) whatever the rest is, so only links on or between cycles need fitting.
    """
    rows = work.table.rows
    scores = {family.node: error_scores(work, family, controls.get(family.node, ())) for family in component.families}
    twigs, core = _strip_leaves(component.links)
    log_determinant = sum(log1p(-((SHRINK * float(scores[a] @ scores[b]) / rows) ** 2)) for a, b in twigs)
    if core:
        place = {node: index for index, node in enumerate(sorted({node for link in core for node in link}))}
        stacked = np.array([scores[node] for node in place], float)
        sample = stacked @ stacked.T * (SHRINK / rows)
        np.fill_diagonal(sample, 1)
        fitted = fit_covariance(sample, [(place[a], place[b]) for a, b in core], tolerance=1e-3)
        log_determinant += np.linalg.slogdet(fitted)[1]
    return -rows / 2 * float(log_determinant)


def _strip_leaves(links: tuple[Pair, ...]) -> tuple[list[Pair], list[Pair]]:
    """The links that go when leaves are removed until none is left, and those that stay."""
    twigs, core = [], list(links)
    while True:
        degree: dict[int, int] = {}
        for a, b in core:
            degree[a], degree[b] = degree.get(a, 0) + 1, degree.get(b, 0) + 1
        if len(core) < len(degree):  # a tree
            return twigs + core, []
        leaves = [(a, b) for a, b in core if 1 in (degree[a], degree[b])]
        if not leaves:
            return twigs, core
        twigs += leaves
        core = [link for link in core if link not in leaves]
