from collections import Counter
from itertools import permutations, product
from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import chisquare

from cgsearch import UserError
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces.base import Space
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure
from cgsearch.registry import resolve

SPACES = ["dag", "cg", "aadmg"]


class OnePiece(Space):
    """Defines the bare minimum, and is not hereditary: the edges must hang together."""

    def contains(self, graph):
        return nx.number_connected_components(nx.Graph(graph.pairs)) <= 1


def domain(name, size, knowledge=False):
    """The knowledge: 0 -> 1 is required, 2 -> 0 and 1 -- 2 are forbidden, and no node has two parents."""
    rules = Rules.of(size, [([2], [0], FORWARD), ([1], [2], LINK)], [Move(0, 1, FORWARD)], 1) if knowledge else Rules()
    return Domain(resolve("space", name), size, rules)


def by_definition(name, graph):
    """No arrow may have a way back: along arrows, and in a chain graph along undirected edges too."""
    ways = nx.empty_graph(graph.size, nx.DiGraph)
    ways.add_edges_from(graph.arrows)
    if name == "cg":
        ways.add_edges_from(graph.links + [(b, a) for a, b in graph.links])
    return not (name == "dag" and graph.links) and not any(nx.has_path(ways, b, a) for a, b in graph.arrows)


def obeys_rules(graph):
    known = (0, 1) in graph.arrows and (2, 0) not in graph.arrows and (1, 2) not in graph.links
    return known and max(map(len, graph.parents)) <= 1


@pytest.mark.parametrize(
    ("name", "counts"), [("dag", [1, 3, 25, 543]), ("cg", [1, 4, 50, 1688]), ("aadmg", [1, 6, 200, 34752])]
)
def test_enumeration_and_formula_give_the_known_counts(name, counts):
    for size, count in enumerate(counts, start=1):
        members = list(domain(name, size).enumerate())
        assert len(members) == len(set(members)) == count
        assert domain(name, size).count() == (count, True)


@pytest.mark.parametrize("name", SPACES)
@given(st.lists(st.tuples(st.permutations(range(6)), st.integers(1, 7)), max_size=8))
def test_contains_follows_the_definition(name, edges):
    graph = Structure.of(6).apply(*(Move(*order[:2], marks) for order, marks in edges))
    assert resolve("space", name).contains(graph) == by_definition(name, graph)


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize("knowledge", [False, True])
def test_moves_are_exactly_the_changes_that_give_a_member(name, knowledge):
    allowed = domain(name, 7, knowledge)
    for graph in allowed.sample(12, np.random.default_rng(0)):
        expected = {
            Move(a, b, marks)
            for (a, b), marks in product(permutations(range(7), 2), allowed.space.marks)
            if (after := graph.apply(Move(a, b, marks))) != graph
            and by_definition(name, after)
            and (not knowledge or obeys_rules(after))
        }
        assert set(allowed.moves(graph, permutations(range(7), 2))) == expected


@pytest.mark.parametrize("name", SPACES)
def test_knowledge_narrows_enumeration_and_its_estimate(name):
    expected = set(filter(obeys_rules, domain(name, 4).enumerate()))
    assert sorted(domain(name, 4, knowledge=True).enumerate()) == sorted(expected)
    assert domain(name, 4, knowledge=True).count().graphs == pytest.approx(len(expected), rel=0.25)


def test_the_estimate_is_close_to_the_number_of_rooted_forests():
    for size in (6, 12, 20):
        estimate = Domain(resolve("space", "dag"), size, Rules(max_parents=1)).count().graphs
        assert 1 / 2 < estimate / (size + 1) ** (size - 1) < 2


def test_the_estimate_is_close_where_nodes_are_many_and_edges_few():
    class ThreeEdges(Space):
        hereditary = True

        def contains(self, graph):
            return graph.edge_count <= 3

    assert Domain(ThreeEdges(), 200).count().graphs == pytest.approx(8 * comb(comb(200, 2), 3), rel=0.05)


def test_a_space_needs_only_contains():
    assert len(set(Domain(OnePiece(), 4).enumerate())) == 3**6 - 3 * 4  # all but two edges that do not touch
    for size in (3, 5, 12):
        drawn = set(Domain(OnePiece(), size).sample(30, np.random.default_rng(0)))
        assert len(drawn) > 5 and all(map(OnePiece().contains, drawn))


def test_draws_on_three_nodes_are_uniform():
    counts = Counter(domain("cg", 3).sample(5000, np.random.default_rng(0)))
    assert len(counts) == 50 and chisquare(list(counts.values())).pvalue > 0.01


def test_draws_on_five_nodes_have_the_edge_counts_of_the_whole_space():
    def bins(graphs):
        return np.bincount([np.clip(graph.edge_count, 3, 9) - 3 for graph in graphs])

    chain_graphs = domain("cg", 5)
    whole, drawn = bins(chain_graphs.enumerate()), bins(chain_graphs.sample(2000, np.random.default_rng(0)))
    assert whole.sum() == chain_graphs.count().graphs
    assert chisquare(drawn, whole * 2000 / whole.sum()).pvalue > 0.01


@pytest.mark.parametrize(("name", "size"), list(product(SPACES, [5, 50])))
def test_draws_are_members_and_obey_knowledge(name, size):
    drawn = list(domain(name, size, knowledge=True).sample(20, np.random.default_rng(0)))
    assert len(set(drawn)) > 15
    assert all(by_definition(name, graph) and obeys_rules(graph) for graph in drawn)


@pytest.mark.parametrize(
    ("name", "size", "knowledge", "amount"),
    [
        ("dag", 6, False, "3,781,503"),
        ("dag", 10, False, r"4\.2e\+18"),
        ("cg", 8, True, "roughly"),
        ("cg", 1000, False, "over"),
    ],
)
def test_exhaustive_search_refuses_with_the_size(name, size, knowledge, amount):
    with pytest.raises(UserError, match=f"would visit {amount}"):
        resolve("strategy", "exhaustive").check(domain(name, size, knowledge))


def test_exhaustive_search_takes_many_nodes_if_knowledge_leaves_few_graphs():
    narrow = Domain(resolve("space", "cg"), 60, Rules.of(60, [(range(58), range(60), FORWARD | BACKWARD | LINK)]))
    resolve("strategy", "exhaustive").check(narrow)
    assert len(list(narrow.enumerate())) == 4
