"""Tests that each noise is independent of all that the graph says it is.

Given its neighbours' noises, a node's noise is independent of every other noise, and so of its ancestors. Each test
asks whether the noise's level, size or skew varies with a smooth function of one such partner. For f one of those
at unit variance, and ψ₁ ... ψ₄ orthonormal polynomials of the partner's rank, Σ (fᵀψₖ)² is χ² on 4 degrees of freedom.
That is an HSIC with low-rank kernels whose eigenvalues are equal, so its null law is known far into the tail.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import chdtrc, ndtr

from cgsearch.graphs.structure import Structure, reach
from cgsearch.support.arrays import DEGREE, Array, RankPolynomials, standardise
from cgsearch.tables.table import Table

LEAST_ROWS = 30
SHAPES = 3
TRIM = 0.01
BATCH = 128  # nodes tested in one matrix product


class Worst(NamedTuple):
    """The test that speaks most against a node."""

    p_value: float
    """The chance that any test in the whole graph is as extreme (Šidák)."""
    partner: int
    in_spread: bool


class _Largest(NamedTuple):
    statistic: float
    partner: int
    in_spread: bool
    tests: int


def worst_tests(table: Table, graph: Structure, noises: dict[int, Array], fitted: dict[int, Array]) -> dict[int, Worst]:
    """For each node that has a partner. A trait is tested on one row of each group, if those are enough."""
    largest: dict[int, _Largest] = {}
    for grouping in [None, *table.groupings]:
        rows = grouping.firsts if grouping else np.arange(table.rows)
        if len(rows) >= LEAST_ROWS:
            nodes = [node for node in noises if table.grouping_of(node) is grouping]
            on_rows = ({node: values[rows] for node, values in each.items()} for each in (noises, fitted))
            largest |= _largest_statistics(table.take(rows), graph, nodes, *on_rows)
    count = sum(each.tests for each in largest.values())
    return {
        node: Worst(1 - (1 - float(chdtrc(DEGREE, statistic))) ** count, partner, in_spread)
        for node, (statistic, partner, in_spread, _) in largest.items()
    }


def _largest_statistics(
    table: Table, graph: Structure, nodes: list[int], noises: dict[int, Array], fitted: dict[int, Array]
) -> dict[int, _Largest]:
    """A node's own column is no partner, so its fitted value takes that place."""
    ranks, ancestors = RankPolynomials(table.rows), [reach(parents, graph.parents) for parents in graph.parents]
    filled = [np.nan_to_num(noises.get(node, np.zeros(table.rows))) for node in range(graph.size)]
    partners = np.concatenate([ranks(values) for values in (*table.values.T, *filled)], dtype=np.float32)
    largest = {}
    for batch in (nodes[start : start + BATCH] for start in range(0, len(nodes), BATCH)):
        features = [_features(table, graph, node, noises[node], filled, ranks) for node in batch]
        products = np.concatenate(features, dtype=np.float32) @ partners.T
        statistics = np.square(products).reshape(len(batch), SHAPES, 2, graph.size, DEGREE).sum(axis=-1)
        for node, pair, own in zip(batch, features, statistics, strict=True):
            if node in fitted:
                own[:, 0, node] = np.square(pair @ ranks(fitted[node]).T).sum(axis=-1)
            tested = _independent_partners(graph, ancestors, node)
            tested[1, list(table.inputs)] = False
            if tested.any():
                shape, _, partner = at = np.unravel_index(np.where(tested, own, -1).argmax(), own.shape)
                largest[node] = _Largest(float(own[at]), int(partner), bool(shape), SHAPES * int(tested.sum()))
    return largest


def _features(
    table: Table, graph: Structure, node: int, noise: Array, noises: list[Array], ranks: RankPolynomials
) -> Array:
    """The noise's level, size and skew, less what the neighbours' noises predict of each."""
    features = legvander(2 * ndtr(noises[node]) - 1, SHAPES)[:, 1:]
    if graph.neighbours[node]:
        given = np.column_stack([noises[other] for other in graph.neighbours[node]])
        predicted = given @ np.linalg.lstsq(given, noises[node])[0]  # all, in a Gaussian copula
        known = standardise(np.column_stack([given, predicted**2, ranks(predicted).T]))
        features -= known @ np.linalg.lstsq(known, features)[0]
    inner = ~np.isnan(noise)
    for parent in graph.parents[node]:  # at a parent's far ends, a fit rests on too few rows to be judged
        low, high = np.sort(column := table.column(parent))[[int(TRIM * table.rows), -1 - int(TRIM * table.rows)]]
        inner &= (low <= column) & (column <= high)
    features[~inner] = 0
    if inner.any():
        features[inner] = standardise(features[inner]) * np.sqrt(len(inner) / inner.sum())
    return features.T


def _independent_partners(graph: Structure, ancestors: list[set[int]], node: int) -> Array:
    """Which columns (first row) and which noises (second row) to test a node's noise against."""
    given, linked = graph.neighbours[node], reach([node], graph.neighbours)
    tested = np.array([[False], [True]]).repeat(graph.size, axis=1)
    # A column that carries a neighbour's noise, like the parent at a bow, may depend on this noise in any way.
    tested[0, list(ancestors[node] - reach(given, graph.children))] = True
    # Feedback makes the noise's size follow the parents' joint effect, which no one parent need show.
    tested[0, node] = len(graph.parents[node]) > 1 and tested[0, list(graph.parents[node])].all()
    # A descendant's noise is tested from its own side, where the blame lies. A root's noise is its column.
    tested[1, [*given, *reach([node], graph.children), *(a for a in ancestors[node] if not ancestors[a])]] = False
    # The data may not tell a bow's arrow from its link, so the noise at its head keeps a trace of its ancestors.
    if blurred := [other for other in (node, *given) if ancestors[other] & linked]:
        tested[:, list(reach(blurred, graph.parents) | reach(linked, graph.children))] = False
    return tested
