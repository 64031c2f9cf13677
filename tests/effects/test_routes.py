"""Adjustment sets, held against exact algebra on linear Gaussian models."""

from itertools import combinations

import numpy as np
import pytest

from cgsearch.graphs.domain import Domain
from cgsearch.graphs.named import Graph
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs, ChainGraphs
from cgsearch.graphs.structure import reach
from cgsearch.inference.effects.routes import closes_back_doors, find_route, with_arrow


def exact_bias(graph, rng):
    """For a set to adjust for: the slope of node 1 on node 0 given that set, less the true effect."""
    slopes, precision = np.zeros((2, graph.size, graph.size))
    for cause, effect in graph.arrows:
        slopes[effect, cause] = rng.uniform(0.5, 1.5)
    for a, b in graph.links:
        precision[a, b] = precision[b, a] = rng.uniform(0.5, 1.5)
    precision += np.diag(precision.sum(axis=1) + rng.uniform(0.5, 1.5, graph.size))
    total = np.linalg.inv(np.eye(graph.size) - slopes)
    covariance = total @ np.linalg.inv(precision) @ total.T

    def bias(given):
        inputs = [0, *given]
        return abs(np.linalg.solve(covariance[np.ix_(inputs, inputs)], covariance[inputs, 1])[0] - total[1, 0])

    return bias


@pytest.mark.parametrize("space", [ChainGraphs(), AcyclicMixedGraphs()])
def test_a_set_is_found_exactly_when_some_set_gives_the_true_effect(space):
    rng, outcomes = np.random.default_rng(0), set()
    for graph in Domain(space, 5).sample(500, rng):
        if 1 in reach([0], graph.parents):
            continue
        full = with_arrow(graph, 0, 1)
        bias, others = exact_bias(full, rng), sorted({2, 3, 4} - reach([0], full.children))
        sets = [given for count in range(4) for given in combinations(others, count)]
        valid = [given for given in sets if bias(given) < 1e-9]
        assert valid == [given for given in sets if closes_back_doors(full, 0, 1, given)]
        for later in (), others:
            route = find_route(graph, 0, 1, later)
            assert route.nodes in valid if route.kind == "adjustment" else not valid
        outcomes.add(bool(valid))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("text", "kind", "names"),
    [
        ("t -> y; t -- a; a -- b; b -> y", "adjustment", "ab"),
        ("a -> t -> b -> y", "adjustment", "a"),
        ("t -> y -> a", "adjustment", ""),
        ("a -> t -> y; t -- y", "instrument", "a"),
        ("t -> a -> y; t -- y", "mediator", "a"),
        ("a -> t -> y; a -> y; t -- y", "none", ""),
        ("t -> y -> a; t -- a; a -- y", "none", ""),
        ("t -- y", "none", ""),
    ],
)
def test_routes(text, kind, names):
    route = find_route(Graph.parse(text).to_structure("tyab" if "b" in text else "tya"), 0, 1)
    assert (route.kind, "".join("tyab"[node] for node in route.nodes)) == (kind, names)
