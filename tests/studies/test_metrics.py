from itertools import combinations
from math import isnan

import pandas as pd
import pytest
from hypothesis import given, strategies as st

from cgsearch import Graph, simulate
from cgsearch.studies.metrics import METRICS, compare
from cgsearch.studies.summary.sections import cells, means

TRUTH = Graph.parse("a -> b; b -> c; c -- d; a -> d")
FOUND = Graph.parse("a -> b; c -> b; c -- d; a -- c; b -> d")


def test_a_worked_example():
    metrics = compare(FOUND, TRUTH, decided=[("a", "b"), ("c", "b")])
    expected = {
        "shd": 4,
        "adjacency_precision": 3 / 5,
        "adjacency_recall": 3 / 4,
        "adjacency_f1": 2 / 3,
        "arrow_precision": 1 / 3,
        "undirected_precision": 1 / 2,
        "undirected_recall": 1,
        "decided_share": 2 / 3,
        "decided_precision": 1 / 2,
    }
    assert {key: metrics[key] for key in expected} == pytest.approx(expected)
    assert set(metrics) <= set(METRICS)


def test_a_partial_truth_judges_its_own_pairs_alone():
    metrics = compare(FOUND, TRUTH, decided=[("b", "d")], partial=True)
    assert (metrics["shd"], metrics["adjacency_precision"], metrics["decided_arrows"]) == (2, 1, 0)


def test_an_empty_graph_has_no_precision_and_an_f1_of_zero():
    metrics = compare(Graph(), TRUTH)
    assert isnan(metrics["arrow_precision"]) and metrics["arrow_f1"] == 0


@given(st.integers(0, 99), st.integers(0, 99))
def test_shd_counts_the_pairs_whose_marks_differ(first, second):
    graphs = [simulate(space="aadmg", nodes=5, rows=10, links=1, seed=seed).truth for seed in (first, second)]
    one, other = (graph.to_structure(graph.nodes) for graph in graphs)
    assert compare(*graphs)["shd"] == sum(one.marks(*pair) != other.marks(*pair) for pair in combinations(range(5), 2))


def test_summaries_weigh_runs_pool_counts_and_own_up_to_failures():
    results = pd.DataFrame(
        {
            "status": ["ok", "ok", "timeout"],
            "weight": [1, 3, 1],
            "shd": [0, 4, None],
            "decided_right": [1, 1, None],
            "decided_arrows": [1, 3, None],
        }
    ).assign(data="d", method="m")
    assert means(results, "decided_precision").loc["d", "m"] == pytest.approx(4 / 10)
    assert cells(results, "shd").loc["d", "m"] == "3.00 (1 timeout)"
