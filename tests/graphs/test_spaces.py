from collections import Counter
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from cgsearch import UserError
from cgsearch.domain import Domain
from cgsearch.registry import resolve
from cgsearch.rules import Rules
from cgsearch.spaces.base import Space
from cgsearch.structure import BACKWARD, FORWARD, LINK, Move, Structure

SPACES = ["dag", "cg", "aadmg"]
# 0 -> 1 is required, 2 -> 0 and 1 -- 2 are forbidden, and no node has two parents.
RULES = Rules(
    required={(0, 1): FORWARD, (1, 0): BACKWARD},
    forbidden={(2, 0): FORWARD, (0, 2): BACKWARD, (1, 2): LINK, (2, 1): LINK},
    max_parents=1,
)


class EvenEdges(Space):
    """Defines the bare minimum, and is not hereditary."""

    def contains(self, graph):
        return graph.edge_count % 2 == 0


def domain(name, size, rules=None):
    return Domain(resolve("space", name), size, rules or Rules())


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


@pytest.mark.parametrize("name", ["dag", "cg"])
def test_the_formula_agrees_with_enumeration_on_five_nodes(name):
    assert domain(name, 5).count().graphs == sum(1 for _ in domain(name, 5).enumerate())


@pytest.mark.parametrize("name", SPACES)
@given(st.lists(st.tuples(st.permutations(range(6)), st.integers(1, 7)), max_size=8))
def test_contains_follows_the_definition(name, edges):
    graph = Structure.of(6).apply(*(Move(*order[:2], marks) for order, marks in edges))
    assert resolve("space", name).contains(graph) == by_definition(name, graph)


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize("rules", [None, RULES], ids=["free", "knowledge"])
def test_moves_are_exactly_the_changes_that_give_a_member(name, rules):
    allowed = domain(name, 7, rules)
    for graph in allowed.sample(12, np.random.default_rng(0)):
        expected = {
            Move(a, b, marks)
            for (a, b), marks in product(permutations(range(7), 2), allowed.space.marks)
            if (after := graph.apply(Move(a, b, marks))) != graph
            and by_definition(name, after)
            and (not rules or obeys_rules(after))
        }
        assert set(allowed.moves(graph, permutations(range(7), 2))) == expected


@pytest.mark.parametrize("name", SPACES)
def test_knowledge_narrows_enumeration_and_its_estimate(name):
    expected = set(filter(obeys_rules, domain(name, 4).enumerate()))
    assert sorted(domain(name, 4, RULES).enumerate()) == sorted(expected)
    assert domain(name, 4, RULES).count().graphs == pytest.approx(len(expected), rel=0.15)


def test_a_space_needs_only_contains():
    even = Domain(EvenEdges(), 3)
    assert len(set(even.enumerate())) == 1 + 3 * 4
    for size in (3, 5, 12):
        drawn = set(Domain(EvenEdges(), size).sample(30, np.random.default_rng(0)))
        assert len(drawn) > 5 and all(graph.edge_count % 2 == 0 for graph in drawn)


def test_draws_on_three_nodes_are_uniform():
    counts = Counter(domain("cg", 3).sample(5000, np.random.default_rng(0)))
    assert len(counts) == 50 and chisquare(list(counts.values())).pvalue > 0.01


def test_draws_on_five_nodes_have_the_edge_counts_of_the_whole_space():
    def bins(graphs):
        return np.bincount([np.clip(graph.edge_count, 3, 9) - 3 for graph in graphs])

    whole, drawn = bins(domain("cg", 5).enumerate()), bins(domain("cg", 5).sample(2000, np.random.default_rng(0)))
    assert chisquare(drawn, whole * 2000 / whole.sum()).pvalue > 0.01


@pytest.mark.parametrize(("name", "size"), product(SPACES, [5, 50]))
def test_draws_are_members_and_obey_knowledge(name, size):
    drawn = list(domain(name, size, RULES).sample(20, np.random.default_rng(0)))
    assert len(set(drawn)) > 15
    assert all(by_definition(name, graph) and obeys_rules(graph) for graph in drawn)


@pytest.mark.parametrize(
    ("name", "size", "rules", "amount"),
    [
        ("dag", 6, None, "3,781,503"),
        ("dag", 10, None, r"4\.2e\+18"),
        ("cg", 8, Rules(max_parents=2), "about"),
        ("cg", 1000, None, "over"),
    ],
)
def test_exhaustive_search_refuses_with_the_size(name, size, rules, amount):
    with pytest.raises(UserError, match=f"would visit {amount}"):
        resolve("strategy", "exhaustive").check(domain(name, size, rules))


def test_exhaustive_search_takes_many_nodes_if_knowledge_leaves_few_graphs():
    shut = {(a, b): FORWARD | BACKWARD | LINK for pair in combinations(range(60), 2) for a, b in (pair, pair[::-1])}
    del shut[58, 59], shut[59, 58]
    narrow = domain("cg", 60, Rules(forbidden=shut))
    resolve("strategy", "exhaustive").check(narrow)
    assert len(list(narrow.enumerate())) == 4
