"""What the default search finds, on tables whose graph is known."""

import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.studies.metrics import compare

FAMILIES = {
    "additive": {"mechanism": "additive"},
    "joint GP": {"mechanism": "gp"},
    "neural": {"mechanism": "neural"},
    "linear uniform": {"mechanism": "linear", "noise": "uniform"},
    "heteroscedastic": {"noise": "heteroscedastic"},
    "categories": {"categorical": 0.33},
    "chain graph": {"space": "cg", "arrows": 1},
    "dense skewed chain graph": {"space": "cg", "arrows": 2, "links": 0.6, "noise": "skewed"},
}


def errors(seed, searched="cg", **settings):
    data, truth = cgsearch.simulate(seed=seed, **{"space": "dag", "arrows": 1.5, **settings})
    return compare(cgsearch.learn(data, space=searched).graph, truth)["shd"]


def labelled(path):
    return set(map(tuple, pd.read_csv(path).to_numpy()))


@pytest.mark.parametrize("family", FAMILIES)
def test_simulated_graphs_have_at_most_one_error_a_table(family):
    assert np.mean([errors(seed, **FAMILIES[family]) for seed in range(500, 503)]) <= 1


@pytest.mark.parametrize("noise", ["gaussian", "skewed", "counts", "spiked", "cauchy"])
def test_independent_columns_give_no_edge(noise):
    assert [errors(seed, arrows=0, noise=noise) for seed in range(500, 503)] == [0, 0, 0]


def test_a_wide_table_and_a_long_one_have_under_a_tenth_of_their_edges_wrong():
    assert errors(500, space="cg", nodes=50, arrows=1) <= 6
    assert errors(500, space="cg", rows=10_000, arrows=1) <= 1


def test_two_effects_with_dependent_errors_are_recovered_in_most_draws():
    truth, distances = cgsearch.Graph.parse("A -> X; B -> Y; X -- Y"), []
    for rng in map(np.random.default_rng, range(10)):
        a, b = rng.normal(size=(2, 500))
        u, v = 0.5 * rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 500).T
        data = pd.DataFrame({"A": a, "B": b, "X": np.sin(2 * a) + u, "Y": b**2 + v})
        distances.append(compare(cgsearch.learn(data).graph, truth)["shd"])
    assert distances.count(0) >= 7
    assert max(distances) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_bow_is_found(seed):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=1000)
    u, v = 0.6 * rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 1000).T
    x = 2 * np.sin(2 * a) + u
    found = cgsearch.learn(pd.DataFrame({"A": a, "X": x, "Y": 2 * np.cos(x) + v}), space="aadmg").graph
    assert compare(found, cgsearch.Graph.parse("A -> X; X -> Y; X -- Y"))["shd"] == 0


@pytest.mark.parametrize("rows", [1000, 6000])
def test_a_linear_gaussian_chain_is_undecided_and_its_collider_is_not_a_triangle(rows):
    rng = np.random.default_rng(0)
    chain = pd.DataFrame(rng.normal(size=(rows, 5)).cumsum(axis=1), columns=list("abcde"))
    edges = cgsearch.learn(chain).edges
    assert (len(edges), edges["decided"].sum()) == (4, 0)
    a, b, noise = rng.normal(size=(3, rows))
    collider = cgsearch.learn(pd.DataFrame({"a": a, "b": b, "c": a + b + noise})).graph
    assert {frozenset(edge) for edge in [*collider.directed, *collider.undirected]} == {
        frozenset("ac"),
        frozenset("bc"),
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_nearly_exact_relation_is_never_decided_backwards(seed):
    a, noise = np.random.default_rng(seed).normal(size=(2, 300))
    [edge] = cgsearch.learn(pd.DataFrame({"a": a, "b": a**3 + 0.01 * noise})).edges.itertuples()
    assert edge.source == "a" or not edge.decided


def test_a_few_rows_of_sentinels_reverse_nothing():
    a, u, v = np.random.default_rng(0).normal(size=(3, 300))
    b = 2 * np.sin(1.5 * a) + 0.5 * u
    data = pd.DataFrame({"a": a, "b": np.r_[[-9999] * 10, b[10:]], "c": np.tanh(b) + b**2 / 4 + 0.4 * v})
    assert set(cgsearch.learn(data).graph.directed) >= {("a", "b"), ("b", "c")}


def test_more_rows_do_not_turn_a_slight_misfit_into_an_edge():
    """The middle of a chain is measured with a little noise, so its ends are not quite independent given it."""
    a, u, v, blur = np.random.default_rng(0).normal(size=(4, 40_000))
    b = np.sin(2 * a) + 0.5 * u
    data = pd.DataFrame({"a": a, "b": b + 0.15 * blur, "c": np.tanh(b) + 0.5 * v})
    assert len(cgsearch.learn(data).edges) == 2
    assert len(cgsearch.learn(data, score={"name": "evidence", "least_gain": 0}).edges) == 3


@pytest.mark.parametrize("seed", range(5))
def test_the_weather_graph_has_five_known_arrows_and_reverses_none(public_data, seed):
    data = pd.read_csv(public_data / "dwd/dwd.csv").sample(frac=1, random_state=seed)
    found, known = set(cgsearch.learn(data, seed=seed).graph.directed), labelled(public_data / "dwd/truth.csv")
    assert len(found & known) >= 5
    assert not {(effect, cause) for cause, effect in found} & known


@pytest.mark.parametrize(("name", "most"), [("p20_e20", 0.5), ("p10_e40", 2.5)])
def test_published_simulations(public_data, name, most):
    folder, distances = public_data / "grandag" / name, []
    for number in (1, 2, 3):
        found, known = cgsearch.learn(folder / f"data{number}.csv").graph, labelled(folder / f"truth{number}.csv")
        distances.append(compare(found, cgsearch.Graph(found.nodes, known, ()))["shd"])
    assert np.mean(distances) <= most


def test_a_sharp_edge_in_the_errors_turns_no_arrow():
    for seed in range(7, 13):
        data, truth = cgsearch.simulate(seed=seed, arrows=1.5, mechanism="linear", noise="skewed")
        assert not {(effect, cause) for cause, effect in cgsearch.learn(data).graph.directed} & set(truth.directed)


def test_a_tree_of_many_labels_has_no_link_and_no_cause():
    """All its directions are equivalent. A prior too sparse for its tables would hand some pairs to links."""
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 20, (1000, 8))
    for node in range(1, 8):
        codes[:, node] = np.where(rng.random(1000) < 0.5, codes[:, node // 2], codes[:, node])
    edges = cgsearch.learn(pd.DataFrame(np.array(list("abcdefghijklmnopqrst"))[codes]).add_prefix("v")).edges
    assert len(edges) == 7 and (edges.kind == "directed").all() and not edges.decided.any()
