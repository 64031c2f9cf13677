"""Hidden causes, lags and regimes, in results that were really learnt."""

from functools import cache
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.reports.focus import Focus
from cgsearch.reports.saving import EXTENSIONS, render
from cgsearch.reports.text import to_text


@cache
def learnt(kind):
    rng = np.random.default_rng(0)
    x, y, *noises = rng.normal(size=(6, 600))
    if kind == "hidden":
        answers = {name: x + 0.6 * noise for name, noise in zip("abcd", noises, strict=True)}
        return cgsearch.learn(pd.DataFrame(answers), bootstrap=2, workers=1)
    if kind == "driver":
        series, _ = cgsearch.simulate(nodes=12, rows=1200, lags=2, mechanism="linear", drivers=1, seed=1)
        return cgsearch.learn(series, workers=1)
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
    assert "x raises y after 2 steps (+0." in " ".join(str(result).split())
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


def test_the_past_of_a_hidden_driver_is_shown_and_is_hidden_too():
    result = learnt("driver")
    assert "It follows its own past." in " ".join(str(result).split())
    assert b"hidden 1 (own lag 1)" in render(result.record, ".svg")
    assert '"hidden 1 (lag 1)" [latent]' in result.to_dagitty()
    unobserved = {name for name, observed in result.to_dowhy().nodes(data="observed") if observed == "no"}
    assert unobserved == {"hidden 1", "hidden 1 (lag 1)", "the past"}


def test_a_hidden_cause_can_be_the_focus():
    result, focus = learnt("driver"), Focus("hidden 1")
    [columns] = result.hidden
    assert render(result.record, ".dot", focus=focus).count(b"->") == len(columns)
    assert to_text(result.record, focus).count("hidden 1 -> ") == len(columns)
    assert to_text(result.record, Focus(columns[0])).count("hidden 1 -> ") == 1
    graph = nx.parse_graphml(render(result.record, ".graphml", focus=focus).decode())
    assert set(graph) == set(columns) and {name for *_, name in graph.edges(data="hidden")} == {"hidden 1"}
