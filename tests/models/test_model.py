"""A fitted model against the truth that it was fitted to."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

import cgsearch
from cgsearch import CausalModel, UserError

GRAPH = "a -> x -- y <- b; x -> kind; y -> count"


def world(rows, seed=0, x=None):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(-2, 2, (2, rows))
    u, v = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], rows).T
    x, y = 100 + 10 * np.sin(a) + 4 * u if x is None else np.full(rows, x), b * b + v / 2
    kind = np.where((x - 100) / 4 + rng.logistic(size=rows) > 0, "high", "low")
    return pd.DataFrame(
        {"y": y, "x": x, "a": a, "b": b, "kind": kind, "count": rng.poisson(np.exp(y / 2)), "site": "A"}
    )


@pytest.fixture(scope="module")
def model():
    return cgsearch.fit(world(3000), GRAPH)


def test_samples_look_like_the_table(model):
    drawn, real = model.sample(5000), world(5000, seed=1)
    assert (
        list(drawn) == list(real) and set(drawn.site) == {"A"} and model.graph == cgsearch.Graph.parse(f"{GRAPH}; site")
    )
    assert (drawn["count"] % 1 == 0).all() and drawn["count"].min() == 0
    assert all(stats.ks_2samp(drawn[name], real[name]).statistic < 0.04 for name in ["a", "x", "y", "count"])
    assert np.corrcoef(drawn.x - 10 * np.sin(drawn.a), drawn.y - drawn.b**2)[0, 1] == pytest.approx(0.7, abs=0.04)
    assert drawn.equals(model.sample(5000)) and not drawn.equals(model.sample(5000, seed=1))


def test_setting_a_column_moves_its_effects_and_not_its_neighbours(model):
    drawn, real = model.sample(20_000, do={"x": 106}), world(20_000, x=106)
    assert (drawn.x == 106).all()
    assert (drawn.kind == "high").mean() == pytest.approx((real.kind == "high").mean(), abs=0.03)
    assert drawn.y.mean() == pytest.approx(real.y.mean(), abs=0.06)


def test_a_counterfactual_keeps_the_noise(model):
    rows = world(200, seed=2).set_axis(range(5, 205))
    changed = model.counterfactual(rows, do={"a": 1.0})
    assert changed.x.to_numpy() == pytest.approx(rows.x + 10 * (np.sin(1) - np.sin(rows.a)), abs=1.5)
    assert changed[["y", "b", "count"]].equals(rows[["y", "b", "count"]].astype(float))


def test_the_log_likelihood_of_new_rows_is_near_the_true_one():
    columns, new = ["a", "b", "x", "y"], world(5000, seed=1)
    errors = np.column_stack([new.x - 100 - 10 * np.sin(new.a), new.y - new.b**2])
    truth = stats.multivariate_normal(cov=[[16, 1.4], [1.4, 0.25]]).logpdf(errors) - 2 * np.log(4)
    fitted = cgsearch.fit(world(3000)[columns], "a -> x -- y <- b").log_likelihood(new)
    assert truth.mean() - 0.08 < fitted.mean() < truth.mean()


def test_the_chances_of_coarse_rows_add_up_to_one():
    latent = np.random.default_rng(0).normal(size=(1000, 3)).cumsum(axis=1)
    data = pd.DataFrame({"a": latent[:, 0] > 0, "b": np.digitize(latent[:, 1], [-1, 0, 1]), "c": latent[:, 2] > 1})
    every = pd.MultiIndex.from_product([data[name].unique() for name in data], names=list(data)).to_frame()
    for graph in ["a -> b -> c", "a -- b -- c", "a -> b -- c"]:
        assert np.exp(cgsearch.fit(data, graph).log_likelihood(every)).sum() == pytest.approx(1)


def test_the_effect_at_a_bow_is_not_the_regression():
    rng = np.random.default_rng(0)
    a, hidden, u, v = rng.normal(size=(4, 4000))
    x = a + hidden + u / 2
    data = pd.DataFrame({"a": a, "x": x, "y": x + hidden + v / 2})
    for graph, slope in [("a -> x -> y; x -- y", 1), ("a -> x -> y", 1 + 1 / 2.25)]:
        low, high = (cgsearch.fit(data, graph).sample(5000, do={"x": value}).y.mean() for value in (-1, 1))
        assert (high - low) / 2 == pytest.approx(slope, abs=0.08)


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_a_stored_model_is_the_same_model_and_gives_back_its_own_rows(seed):
    kinds = {"categorical": 0.3, "ratings": 0.3, "distorted": 0.3, "bounded": 0.2, "noise": "mixed", "mechanism": "gp"}
    data, truth = cgsearch.simulate(seed=seed, space="aadmg", nodes=6, rows=300, arrows=1.5, **kinds)
    model = cgsearch.fit(data, truth)
    stored = CausalModel.from_data(json.loads(json.dumps(model.to_data(), allow_nan=False)))
    assert stored.log_likelihood(data) == pytest.approx(model.log_likelihood(data), abs=1e-3)
    rows, equations = model.encode(data), model.equations
    for node, mechanism in enumerate(equations.mechanisms):
        assert mechanism.value(rows, mechanism.noise(rows).means) == pytest.approx(rows[:, node], abs=0.02, rel=0.02)


def test_a_result_keeps_its_model_unless_the_regressor_cannot(tmp_path):
    data = world(300)[["a", "x"]]
    for regressor, kept in [("sparse-gp", True), ("linear", True), (KNeighborsRegressor(20), False)]:
        result = cgsearch.learn(data, regressor=regressor, knowledge={"required": ["a -> x"]})
        assert result.model.sample(500, do={"a": 1}).x.mean() == pytest.approx(107.5, abs=2)
        assert any("cannot be saved" in notice for notice in result.notices) != kept
        result.save(tmp_path / "result.json")
        if kept:
            assert cgsearch.load(tmp_path / "result.json").model.sample(9).x.tolist() == pytest.approx(
                result.model.sample(9).x
            )
        else:
            with pytest.raises(UserError, match="cannot be stored"):
                _ = cgsearch.load(tmp_path / "result.json").model


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.sample(0), "whole number"),
        (lambda model: model.sample(5, do={"kinds": "low"}), "nearest name is 'kind'"),
        (lambda model: model.sample(5, do={"kind": "middle"}), "high, low"),
        (lambda model: model.sample(5, do={"x": "much"}), "holds numbers"),
        (lambda model: model.sample(5, do={"site": "B"}), "constant"),
        (lambda model: model.log_likelihood(world(5).drop(columns="b")), "lack the column 'b'"),
        (lambda model: CausalModel.from_data(model.to_data() | {"equations": {}}), "damaged"),
    ],
)
def test_mistakes_are_explained(model, ask, message):
    with pytest.raises(UserError, match=message):
        ask(model)


def test_rows_are_read_as_the_table_was(model):
    clean = world(20, seed=3)
    clean.loc[0, ["a", "kind"]] = clean.loc[1, "b"] = np.nan
    typed = clean.assign(
        a=clean.a.astype(str).fillna("."),
        b=clean.b.fillna(np.inf),
        x=[f"{value!r} kg" for value in clean.x],
        kind=clean.kind.str.upper().fillna(""),
    )
    assert model.log_likelihood(typed) == pytest.approx(model.log_likelihood(clean))
