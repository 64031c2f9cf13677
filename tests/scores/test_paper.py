"""Peña's "Learning Causal AMP Chain Graphs" on the weather data. R's kernlab and dHSIC give the same p-values."""

from math import exp

import pandas as pd
import pytest

import cgsearch
from cgsearch import Graph
from cgsearch.pipeline.planning import pose
from cgsearch.tables import prepare

BEST = "A -> T; A -> P; T -> P; S -> T; S -> P; A -- S"
SECOND = "A -> T; P -> A; S -> A; P -> T; S -> T; S -> P"
KNOWN = "A -> T; A -> P; A -> S"
BEST_BY_BIC = "T -> A; A -> P; T -> P; S -> P; A -> S; T -> S"


@pytest.fixture(scope="module")
def weather(public_data):
    table = pd.read_csv(public_data / "dwd" / "dwd.csv")
    return table[["altitude", "temperature", "precipitation", "sunshine"]].set_axis(list("ATPS"), axis=1)


def edges(graph):
    return set(graph.directed), set(map(frozenset, graph.undirected))


def oriented(weather, **options):
    return sum(cgsearch.orient(weather["A"], weather[name], **options).direction == "->" for name in "TPS")


@pytest.mark.parametrize(
    ("columns", "graph", "p_value", "tolerance"),
    [
        ("ATPS", BEST, 8.25461768796e-8, 1e-11),
        ("ATPS", SECOND, 3.434054697e-8, 1e-9),
        ("ATPS", KNOWN, 1.73360108399e-46, 1e-11),
        ("PT", "P -> T", 0.0070553, 1e-4),
        ("PT", "T -> P", 7.7471e-11, 1e-4),
        ("PS", "P -> S", 0.020930, 1e-4),
        ("PS", "S -> P", 0.011376, 1e-4),
    ],
)
def test_p_values(weather, columns, graph, p_value, tolerance):
    score = cgsearch.evaluate(weather[list(columns)], graph, preset="pena-hsic")
    assert exp(score) == pytest.approx(p_value, rel=tolerance, abs=0)


@pytest.mark.parametrize(("graph", "score"), [(KNOWN, -7444.4663), (BEST_BY_BIC, -7358.1403)])
def test_penalised_likelihoods(weather, graph, score):
    assert cgsearch.evaluate(weather, graph, preset="pena-bic") == pytest.approx(score, abs=5e-5)


@pytest.mark.parametrize(("preset", "graphs"), [("pena-hsic", [BEST, SECOND]), ("pena-bic", [BEST_BY_BIC])])
def test_the_best_of_all_chain_graphs(weather, preset, graphs):
    ranking = cgsearch.learn(weather, preset=preset, strategy="exhaustive").ranking
    assert [edges(entry.graph) for entry in ranking[: len(graphs)]] == [edges(Graph.parse(text)) for text in graphs]


@pytest.mark.parametrize(("width", "right"), [(0.5, 3), (1, 2), ("distances", 2)])
def test_the_papers_comparison_of_widths(weather, width, right):
    assert oriented(weather, preset="pena-hsic", regressor={"width": width}) == right


def test_the_width_chosen_by_known_edges_orients_them_all(weather):
    settings = cgsearch.Settings.of(preset="pena-hsic", regressor={"width": "known-edges", "known": [KNOWN]})
    assert oriented(weather, score="dhsic", regressor=pose(prepare(weather).table, settings).regressor) == 3
