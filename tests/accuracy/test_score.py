"""Dependences that are easy to miss, and figures that must not move."""

import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.studies.metrics import compare


def joined(data, **options):
    graph = cgsearch.learn(pd.DataFrame(data), **options).graph
    return {"".join(sorted(edge)) for edge in graph.directed + graph.undirected}


def test_a_rare_outcome_and_a_rare_exposure_are_found():
    rng = np.random.default_rng(1)
    common, rare, noise = rng.random(15_000) < 0.25, rng.random(15_000) < 0.006, rng.normal(size=(2, 15_000))
    ill = rng.random(15_000) < np.where(common, 0.03, 0.003)
    assert joined({"a": common, "b": ill, "c": rare, "d": 1.4 * rare + noise[0], "e": noise[1]}) == {"ab", "cd"}


@pytest.mark.parametrize("numbers", [False, True])
def test_parents_that_show_only_as_a_pair_are_found(numbers):
    rng = np.random.default_rng(1)
    a, b, c, d = rng.normal(size=(4, 1500))
    data = {"a": a, "b": b, "y": np.sign(a * b) + c / 2} if numbers else {"a": a > 0, "b": b > 0, "y": a * b > c / 20}
    assert len(found := joined(data | {"d": d})) == 2 and found < {"ab", "ay", "by"}


@pytest.mark.parametrize("cut", [lambda x: x > 0, lambda x: np.digitize(x, [-1, 0, 1])])
def test_a_link_at_a_coarse_column_is_found(cut):
    rng = np.random.default_rng(1)
    a, b = rng.uniform(-2, 2, (2, 1500))
    u, v = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 1500).T
    data = pd.DataFrame({"a": a, "b": b, "x": cut(1.5 * np.cos(2 * a) + u), "y": b**3 / 2 + 0.6 * v})
    assert cgsearch.learn(data).graph == cgsearch.Graph.parse("a -> x -- y <- b")


def test_a_gaussian_collider_is_no_link():
    a, b, noise = np.random.default_rng(1).normal(size=(3, 2000))
    assert cgsearch.learn({"a": a, "b": b, "c": a + b + noise}).graph == cgsearch.Graph.parse("a -> c <- b")


def test_a_component_of_nine_nodes_is_found():
    draws = (cgsearch.simulate(space="cg", large_component=9, arrows=0.5, links=0, seed=seed) for seed in range(3))
    assert np.mean([compare(cgsearch.learn(data).graph, truth)["shd"] for data, truth in draws]) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_names_order_and_units_change_no_figure(seed):
    kinds = {"categorical": 0.2, "ratings": 0.3, "rounded": 0.3, "noise": "mixed"}
    data, _ = cgsearch.simulate(space="cg", nodes=6, rows=400, seed=seed, **kinds)
    names = dict(zip(data, "zyxwvu", strict=True))
    changed = data.sample(frac=1, random_state=0).iloc[:, ::-1].apply(lambda x: x * 37.5 if x.dtype == float else x)
    one, other = cgsearch.learn(data), cgsearch.learn(changed.rename(columns=names))
    assert one.score == pytest.approx(other.score, abs=0.05)
    evidence = [
        {frozenset((name(edge.source), name(edge.target))): edge.evidence for edge in result.record.edges}
        for result, name in [(one, names.get), (other, str)]
    ]
    assert evidence[0] == pytest.approx(evidence[1], abs=0.05)


@pytest.mark.parametrize(("name", "most"), [("asia", 1), ("child", 0), ("alarm", 5)])
def test_public_networks(public_data, name, most):
    found = cgsearch.learn(public_data / "networks" / name / "data.csv").graph
    truth = pd.read_csv(public_data / "networks" / name / "truth.csv").to_numpy()
    assert compare(found, cgsearch.Graph(found.nodes, map(tuple, truth), ()))["class_shd"] <= most
