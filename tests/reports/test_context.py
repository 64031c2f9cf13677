"""Hidden causes, lags and regimes, in results that were really learnt."""

from functools import cache
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.reports.saving import EXTENSIONS, render


@cache
def learnt(kind):
    rng = np.random.default_rng(0)
    x, y, *noises = rng.normal(size=(6, 600))
    if kind == "hidden":
        answers = {name: x + 0.6 * noise for name, noise in zip("abcd", noises, strict=True)}
        return cgsearch.learn(pd.DataFrame(answers), bootstrap=2, workers=1)
    if kind == "regimes":
        site = np.arange(600) % 3
        columns = {"x": x + 2 * (site == 1), "y": y + 2 * (site == 1), "site": np.array(["control", "p", "q"])[site]}
        return cgsearch.learn(pd.DataFrame(columns), regime="site", workers=1)
    for step in range(2, 600):
        x[step] += 0.6 * x[step - 1]
        y[step] += 0.7 * x[step - 2]
    trend = np.linspace(0, 6, 600) * (kind == "trend")
    return cgsearch.learn(pd.DataFrame({"time": range(600), "x": x + trend, "y": y + trend}), workers=1)


@pytest.mark.parametrize("kind", ["hidden", "regimes", "lags", "trend"])
def test_every_format_is_written_and_networkx_gives_the_graph_back(kind):
    result = learnt(kind)
    assert all(render(result.record, extension) for extension in EXTENSIONS)
    for graph in result.to_networkx(), nx.parse_graphml(render(result.record, ".graphml").decode()):
        assert cgsearch.Graph.from_networkx(graph) == result.graph


@pytest.mark.parametrize(("kind", "given"), [("regimes", "site"), ("lags", "x (lag 2)"), ("trend", "(time)")])
def test_a_model_for_another_program_holds_what_ties_two_unjoined_columns(kind, given):
    result = learnt(kind)
    graph = nx.parse_gml(render(result.record, ".gml").decode())
    assert not result.graph.directed and not result.graph.undirected
    assert not nx.is_d_separator(graph, "x", "y", set())
    assert given in graph.pred["y"] and nx.is_d_separator(graph, "x", "y", set(graph.pred["y"]))
    assert f'"{given}" -> "y"' in result.to_dagitty()


def test_a_lag_is_told_in_words_and_has_its_curve():
    result = learnt("lags")
    assert "x raises y 2 steps later (+0." in " ".join(str(result).split())
    assert "change in y against x (lag 2)" in render(result.record, ".html").decode()


def test_a_hidden_cause_is_one_line_and_one_node():
    result = learnt("hidden")
    line = "hidden 1: a cause outside the table, of a, b, c, d"
    assert line in str(result) and line in render(result.record, ".html").decode()
    assert " -- " not in str(result) and "experiment" not in str(result)
    picture = ElementTree.fromstring(render(result.record, ".svg"))
    dashed = [group[-1].text for group in picture if group.find("{*}rect[@stroke-dasharray]") is not None]
    assert dashed == ["hidden 1", "hidden cause: inferred, and not in the table"]
    graph = result.to_dowhy()
    assert graph.nodes["hidden 1"]["observed"] == "no" and set(graph.edges) == {("hidden 1", c) for c in "abcd"}
    assert '"hidden 1" [latent]' in result.to_dagitty()
    assert b'"hidden 1" -> "a"' in render(result.record, ".dot")


def test_the_bootstrap_says_nothing_against_a_hidden_cause():
    result = learnt("hidden")
    assert len(result.edges) == 6 and result.edges.found.isna().all()
    assert "disagree" not in str(result) and "consensus is this graph" in str(result)
