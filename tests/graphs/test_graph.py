import doctest
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

from cgsearch import Graph, UserError
from cgsearch.graphs import named
from cgsearch.graphs.domain import Domain
from cgsearch.registry import resolve

odd_names = st.text(" ab-<>;'\"\n\r\t\x1f\u2028é,#", max_size=5)


@st.composite
def graphs(draw):
    names = draw(st.lists(odd_names, min_size=2, max_size=5, unique=True))
    edges = st.lists(st.permutations(names).map(lambda order: order[:2]), max_size=4)
    return Graph(names, draw(edges), draw(edges))


def test_docstring_examples():
    outcome = doctest.testmod(named)
    assert outcome.attempted and not outcome.failed


def test_parse_reads_chains_lone_nodes_and_plain_punctuation():
    graph = Graph.parse(" wind (m/s) -> p44/42<-owner's age;\r\n\r\n x-ray--'a;''b'\nalone ;")
    assert graph.nodes == ("wind (m/s)", "p44/42", "owner's age", "x-ray", "a;'b", "alone")
    assert graph.directed == (("owner's age", "p44/42"), ("wind (m/s)", "p44/42"))
    assert graph.undirected == (("a;'b", "x-ray"),)


@pytest.mark.parametrize(
    "text", ["a ->", "-> b", "a <-> b", "a --> b", "a <-- b", "a --- b", "a -> ; b", "'a -> b", "'a' b", "a -> a"]
)
def test_malformed_text_is_refused(text):
    with pytest.raises(UserError):
        Graph.parse(text)


@given(graphs())
def test_every_form_gives_the_graph_back(graph):
    assert Graph.parse(str(graph)) == graph
    assert Graph.from_networkx(graph.to_networkx()) == graph
    assert Graph.from_structure(graph.to_structure(graph.nodes[::-1]), graph.nodes[::-1]) == graph


def test_equality_ignores_order_alone():
    assert len({Graph.parse("a -> b; c -- b"), Graph.parse("b -- c; b <- a")}) == 1
    assert len({Graph.parse(text) for text in ["a -> b", "a <- b", "a -- b", "a -> b; c"]}) == 4


def test_plain_networkx_graphs():
    assert Graph.from_networkx(nx.DiGraph([(0, 1)])) == Graph.parse("0 -> 1")
    assert Graph.from_networkx(nx.Graph([(0, 1)])) == Graph.parse("0 -- 1")


def test_magnifying_never_merges_an_error_with_a_column():
    assert Graph.parse("a -- U_a").magnify() == Graph.parse("U__a -> a; U__U_a -> U_a; U__a -- U__U_a")


def test_separation_refuses_unknown_and_overlapping_nodes():
    graph = Graph.parse("rain -> mud")
    with pytest.raises(UserError, match="nearest name is 'rain'"):
        graph.separated("ran", "mud")
    with pytest.raises(UserError, match="overlap"):
        graph.separated("rain", "mud", given="mud")


@pytest.mark.parametrize("space", ["dag", "cg", "aadmg"])
def test_separation_means_zero_partial_correlation_in_a_linear_model(space):
    rng, names = np.random.default_rng(0), "abcdef"
    for structure in Domain(resolve("space", space), 6).sample(15, rng):
        slopes, precision = np.zeros((6, 6)), np.eye(6)
        for cause, effect in structure.arrows:
            slopes[effect, cause] = rng.uniform(0.5, 1)
        for a, b in structure.links:
            precision[a, b] = precision[b, a] = rng.uniform(0.1, 0.2)
        mixing = np.linalg.inv(np.eye(6) - slopes)
        covariance = mixing @ np.linalg.inv(precision) @ mixing.T
        graph = Graph.from_structure(structure, names)
        for a, b in combinations(range(6), 2):
            held = [node for node in range(6) if node not in (a, b) and rng.random() < 0.4]
            partial = np.linalg.inv(covariance[np.ix_([a, b, *held], [a, b, *held])])[0, 1]
            assert graph.separated(names[a], names[b], [names[node] for node in held]) == (abs(partial) < 1e-11)
