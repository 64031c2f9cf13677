import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.inference.check.model import check_model
from cgsearch.models.equations import Equations
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.tables import prepare

ROWS = 800


def checked(data, graph):
    work = cgsearch.Workspace(prepare(pd.DataFrame(data)).table, SparseGp())
    structure = cgsearch.Graph.parse(str(graph)).to_structure(work.table.names)
    return check_model(work, structure, Equations.fit(work, structure))


def failures(data, graph):
    return {failure.node: failure for failure in checked(data, graph)[0].failures}


@pytest.mark.parametrize(
    "settings",
    [
        {"noise": "skewed"},
        pytest.param(
            {"noise": "counts"},
            marks=pytest.mark.xfail(strict=True, reason="a warp is fitted where counts are added to a few means"),
        ),
        {"noise": "heavy-tailed", "mechanism": "mixed"},
        {"space": "cg", "links": 0.6, "noise": "mixed"},
        {"space": "aadmg", "bows": 1.0},
        {"categorical": 0.4},
        {"noise": "heteroscedastic"},
        {"noise": "cauchy", "mechanism": "linear"},
        {"group_size": 5, "traits": 0.3},
    ],
    ids=str,
)
def test_a_true_graph_seldom_fails(settings):
    alarms = [bool(failures(*cgsearch.simulate(seed=seed, nodes=6, rows=500, **settings))) for seed in range(20)]
    assert sum(alarms) <= 4  # at the nominal 5%, more has a chance of 1 in 400


def test_noise_whose_shape_follows_its_parent_is_blamed_on_its_node():
    a, noise, other = np.random.default_rng(0).normal(size=(3, ROWS))
    found = failures({"a": a, "b": a + np.sign(a) * np.exp(noise), "c": np.sin(a) + other}, "a -> b; a -> c")
    assert [(node, failure.depends_on) for node, failure in found.items()] == [("b", "a")]


@pytest.mark.parametrize("graph", ["a -> x -> y; b -> y", "a -> x; b -> y -> x", "a -> x -- y; b -> y"])
def test_feedback_fails_however_it_is_drawn(graph):
    a, b, u, v = np.random.default_rng(0).normal(size=(4, ROWS))
    x = y = np.zeros(ROWS)
    for _ in range(50):
        x, y = a + np.tanh(y) + u / 2, b - 0.7 * x + v / 2
    assert {"x", "y"} & failures({"a": a, "b": b, "x": x, "y": y}, graph).keys()


def test_feedback_fails_on_the_graph_that_a_search_finds():
    a, b, u, v = np.random.default_rng(0).uniform(-1.7, 1.7, (4, 1000))
    x = y = np.zeros(1000)
    for _ in range(200):
        x, y = a + 0.9 * np.tanh(y) + u / 2, b + 0.9 * np.tanh(x) + v / 2
    assert "Model check: failed at" in str(cgsearch.learn(pd.DataFrame({"a": a, "b": b, "x": x, "y": y})))


def test_a_missing_edge_fails():
    a, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    data = {"a": a, "b": np.where(a**2 + noise > 1, "high", "low")}
    assert "b" in failures(data, "a; b")
    assert not failures(data, "a -> b")


def test_a_bow_passes_where_its_arrow_alone_fails():
    a, hidden, u, v = np.random.default_rng(0).normal(size=(4, ROWS))
    x = 2 * np.tanh(a) + hidden + u / 2
    data = {"a": a, "x": x, "y": np.sin(x) + hidden + v / 2}
    assert not failures(data, "a -> x -> y; x -- y")
    assert "y" in failures(data, "a -> x -> y")


def test_a_wild_cell_or_an_exact_relation_is_no_misfit():
    a, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    data = {"a": a, "b": np.r_[999, (np.sin(a) + noise)[1:]], "c": a / 2}
    assert not failures(data, "a -> b; a -> c")


def test_errors_that_multiply_pass():
    a, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    assert not failures({"a": a, "b": np.exp(a + noise / 2)}, "a -> b")


def test_curves_and_variance_explained_match_the_truth():
    rng = np.random.default_rng(0)
    a, kind = rng.uniform(-3, 3, 5000), rng.choice(["p", "q"], 5000)
    y = 100 + 10 * np.sin(a) + 6 * (kind == "q") + 3 * rng.normal(size=5000)
    check, [fit] = checked({"a": a, "kind": kind, "y": y}, "a -> y; kind -> y")
    assert check.nodes[-1].explained == pytest.approx(1 - 9 / y.var(), abs=0.02)
    x, effect = np.transpose(fit.curves[0].line)
    assert effect == pytest.approx(10 * np.sin(x), abs=1.5)
    assert fit.curves[1].levels == ["p", "q"]
    assert np.diff(fit.curves[1].line, axis=0)[0] == pytest.approx([1, 6], abs=0.6)
