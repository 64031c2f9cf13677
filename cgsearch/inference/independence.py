"""Tests that each error is independent of all that the graph says it is.

Given its neighbours' errors, a node's error is independent of every other error, and so of its ancestors. Each test
asks whether the error's level, or its size, varies with a smooth function of one such partner. For f the level or size
at unit variance, and ψ₁ ... ψ₄ orthonormal polynomials of the partner's rank, Σ (fᵀψₖ)² is χ² on 4 degrees of freedom.
That is an HSIC with low-rank kernels whose eigenvalues are equal, so its null law is known far into the tail.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from cgsearch.graphs.structure import Structure, reach
from cgsearch.inference.held_out import Errors, clip_tails
from cgsearch.support.arrays import DEGREE, Array, RankPolynomials, normal_scores, standardise
from cgsearch.tables.table import Table

TRIM = 0.01
BATCH = 128  # nodes tested in one matrix product


class Worst(NamedTuple):
    """The test that speaks most against a node."""

    p_value: float
    """The chance that any test in the whole graph is as extreme (Šidák)."""
    partner: int
    in_spread: bool


def worst_tests(
    table: Table, graph: Structure, ancestors: list[set[int]], errors: list[Errors], fitted: dict[int, Array]
) -> dict[int, Worst]:
    """For each node that has a partner. A node's own column is none, so its fitted value takes that place."""
    ranks = RankPolynomials(table.rows)
    partners = np.concatenate(
        [ranks(x) for x in (*table.values.T, *(error.values for error in errors))], dtype=np.float32
    )
    largest, count = {}, 0
    for start in range(0, graph.size, BATCH):
        nodes = range(graph.size)[start : start + BATCH]
        features = np.concatenate(
            [_level_and_size(table, graph, errors, node, ranks) for node in nodes], dtype=np.float32
        )
        statistics = np.square(features @ partners.T).reshape(len(nodes), 2, 2, graph.size, DEGREE).sum(axis=-1)
        for node, pair, own in zip(nodes, features.reshape(len(nodes), 2, -1), statistics, strict=True):
            if node in fitted:
                own[:, 0, node] = np.square(pair @ ranks(fitted[node]).T).sum(axis=-1)
            tested = _independent_partners(graph, ancestors, errors, node)
            if tested.any():
                count += 2 * int(tested.sum())
                in_spread, _, partner = at = np.unravel_index(np.where(tested, own, -1).argmax(), own.shape)
                largest[node] = float(own[at]), int(partner), bool(in_spread)
    return {
        node: Worst(1 - (1 - float(chdtrc(DEGREE, statistic))) ** count, partner, in_spread)
        for node, (statistic, partner, in_spread) in largest.items()
    }


def _given(graph: Structure, errors: list[Errors], node: int) -> list[int]:
    return sorted({*graph.neighbours[node], *errors[node].controls})


def _level_and_size(table: Table, graph: Structure, errors: list[Errors], node: int, ranks: RankPolynomials) -> Array:
    """The error x and log(1 + x²), less what the neighbours' errors predict of each.

    A fit is never exact, and with skewed errors a slight shift would pass for a change of size. So the size's mean
    slope in x is taken out.
    """
    level = standardise(clip_tails(errors[node].values))
    features = np.column_stack([level, np.log1p(level**2) - np.mean(2 * level / (1 + level**2)) * level])
    if given := [errors[other].values for other in _given(graph, errors, node)]:
        scores = np.column_stack([normal_scores(values) for values in given])
        predicted = scores @ np.linalg.lstsq(scores, normal_scores(errors[node].values))[0]  # all, in a Gaussian copula
        known = standardise(np.column_stack([scores, *map(clip_tails, given), ranks(predicted).T]))
        features -= known @ np.linalg.lstsq(known, features)[0]
    inner = np.ones(table.rows, bool)
    for parent in graph.parents[node]:  # at a parent's far ends, a fit rests on too few rows to be judged
        inner &= table.column(parent) == clip_tails(table.column(parent), TRIM)
    features[~inner] = 0
    features[inner] = standardise(features[inner]) * np.sqrt(len(inner) / inner.sum())
    return features.T


def _independent_partners(graph: Structure, ancestors: list[set[int]], errors: list[Errors], node: int) -> Array:
    """Which columns (first row) and which errors (second row) to test a node's error against."""
    given = _given(graph, errors, node)
    tested = np.array([[False], [True]]).repeat(graph.size, axis=1)
    # A column that carries a neighbour's error, like the parent at a bow, may depend on this error in any way.
    tested[0, list(ancestors[node] - reach(given, graph.children))] = True
    # Feedback makes the error's size follow the parents' joint effect, which no one parent need show.
    tested[0, node] = len(graph.parents[node]) > 1 and tested[0, list(graph.parents[node])].all()
    # A descendant's error is tested from its own side, where the blame lies. A root's error is its column.
    tested[1, [*given, *reach([node], graph.children), *(a for a in ancestors[node] if not ancestors[a])]] = False
    # The data may not tell a bow's arrow from its link, so the error at its head keeps a trace of its ancestors.
    if blurred := [other for other in given if errors[other].controls]:
        tested[:, list(reach(blurred, graph.parents) | reach(reach([node], graph.neighbours), graph.children))] = False
    return tested
