"""What people bring, from the table to the graph, under default settings."""

import json
import os
import subprocess
import sys
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cgsearch import Graph, learn, load
from cgsearch.errors import UserError
from cgsearch.tables import prepare

TRUTH = Graph.parse("x -> y; y -> z; lone")


@pytest.fixture
def chain():
    rng = np.random.default_rng(0)
    x, noise, more, lone = rng.normal(size=(4, 300))
    y = np.sin(2 * x) + 0.3 * noise
    return pd.DataFrame({"x": x, "y": y, "z": y**2 + 0.2 * more, "lone": lone})


def pairs(result):
    return {"".join(sorted(edge)) for edge in result.graph.directed + result.graph.undirected}


def test_a_constant_column_is_an_isolated_node(chain):
    result = learn(chain.assign(fixed=3.0))
    assert result.graph == Graph.parse(f"{TRUTH}; fixed")
    assert any("Constant" in notice and "fixed" in notice for notice in result.record.notices)


def test_one_varying_column_beside_a_constant_one(chain):
    assert learn(chain[["x"]].assign(fixed=1)).graph == Graph.parse("x; fixed")


@pytest.mark.parametrize("rare", ["number", "category"])
def test_a_column_that_turns_constant_in_a_resample_gives_no_nan(rare, chain):
    data = chain[["x", "y"]].assign(rare=[1] + [0] * 299)
    result = learn(data, types={"rare": rare}, bootstrap=4, workers=1)
    assert pairs(result) == {"xy"}
    assert np.isfinite([ranked.score for ranked in result.ranking]).all()


def test_an_exact_copy_is_undecided_and_other_edges_survive(chain):
    result = learn(chain.assign(w=0.5 * chain.x))
    edges = {"".join(sorted([edge.source, edge.target])): edge for edge in result.edges.itertuples()}
    assert set(edges) in ({"wx", "xy", "yz"}, {"wx", "wy", "yz"})
    assert not edges["wx"].decided
    assert ("y", "z") in result.graph.directed


def test_a_rounded_sum_is_undecided_and_other_edges_survive(chain):
    result = learn(chain.assign(c=chain.x + chain.lone).round(3))
    within = result.edges[result.edges[["source", "target"]].isin(["c", "x", "lone"]).all(axis=1)]
    assert len(within) >= 2
    assert not within.decided.any()
    assert {("x", "y"), ("y", "z")} <= set(result.graph.directed)


INDEPENDENT = {
    "counts": lambda rng, shape: rng.poisson(1.5, shape),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "one digit": lambda rng, shape: rng.normal(size=shape).round(1),
    "mostly zeros": lambda rng, shape: rng.lognormal(size=shape) * (rng.random(shape) < 0.3),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape),
    "categories": lambda rng, shape: rng.choice(list("abcdef"), shape),
}


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_columns_give_an_empty_graph(kind):
    assert pairs(learn(INDEPENDENT[kind](np.random.default_rng(0), (500, 5)))) == set()


@pytest.mark.parametrize(
    "tie",
    [
        pytest.param(lambda values: values.round(1), id="one digit"),
        pytest.param(lambda values: values > 0, id="two values"),
        pytest.param(lambda values: values.round().clip(-2, 2), id="five ratings"),
    ],
)
def test_ties_alone_decide_no_direction(tie):
    for rng in map(np.random.default_rng, range(3)):
        a, b = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 1000).T
        assert learn({"a": tie(a), "b": b}).edges.decided.tolist() == [False]


@pytest.mark.parametrize("column", ["x", "y", "z", "lone"])
def test_one_wild_cell_changes_nothing(column, chain):
    chain.loc[17, column] = 999
    assert learn(chain).graph == TRUTH


def test_categories_are_causes_and_effects():
    rng = np.random.default_rng(0)
    soil, (rain, noise) = rng.choice(["clay", "loam", "sand"], 600), rng.normal(size=(2, 600))
    crop = 2 * (soil == "loam") + np.tanh(2 * rain) + 0.4 * noise
    result = learn({"soil": soil, "rain": rain, "crop": crop, "sold": 2 * crop + rng.logistic(size=600) > 1})
    assert result.graph == Graph.parse("soil -> crop; rain -> crop; crop -> sold")
    assert result.record.column_types == {"soil": "category", "rain": "number", "crop": "number", "sold": "category"}


def test_more_columns_than_rows_give_a_sparse_graph():
    assert len(learn(np.random.default_rng(0).normal(size=(10, 20))).edges) <= 3


def test_a_hundred_columns_of_noise_give_next_to_no_edge():
    assert len(learn(np.random.default_rng(0).normal(size=(200, 100))).edges) <= 2


def test_order_and_units_do_not_matter(chain):
    rounded = chain.round(1)
    changed = rounded.sample(frac=1, random_state=1)[["z", "lone", "x", "y"]] * [1e6, 3, 1e-4, 1]
    assert learn(changed).graph == learn(rounded).graph == TRUTH


def test_a_messy_file_gives_the_same_result_under_any_hash_seed(chain, tmp_path):
    messy = chain.assign(id=range(300), note=[f"row {row}" for row in range(300)], batch=["a", "b", "c"] * 100)
    messy.loc[5, "z"] = np.inf
    (tmp_path / "messy.csv").write_text("Trial\n\n" + messy.to_csv(sep=";", decimal=","), encoding="utf-16")
    command = [sys.executable, "-c", "from cgsearch.cli import main; main()", "learn", "messy.csv", "--out"]
    records = []
    for seed in "12":
        run = subprocess.run(
            [*command, f"{seed}.json"], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True
        )
        assert b"Left out: column 1 (row index), id (identifier), note (text)." in run.stderr
        records.append(json.loads((tmp_path / f"{seed}.json").read_text()))
    assert records[0]["edges"] == records[1]["edges"]
    assert records[0]["notices"] == run.stderr.decode().splitlines()
    assert load(tmp_path / "1.json").graph == Graph.parse(f"{TRUTH}; batch")


def test_odd_names_stay_intact_and_inert(chain, tmp_path):
    names = ["=SUM(A1)", "a -> b", "<b>R&D", "温度"]
    result = learn(chain.set_axis(names, axis=1), knowledge={"required": ["'a -> b' -> <b>R&D"]})
    for suffix in ("json", "csv", "graphml"):
        result.save(tmp_path / f"result.{suffix}")
    assert load(tmp_path / "result.json").graph == Graph(names, [names[:2], names[1:3]])
    assert set(pd.read_csv(tmp_path / "result.csv").source) == {"'=SUM(A1)", "a -> b"}
    assert set(names) <= {element.get("id") for element in ElementTree.parse(tmp_path / "result.graphml").iter()}


@pytest.mark.parametrize("space", ["dag", "cg", "aadmg"])
@pytest.mark.parametrize("strategy", ["hill-climb", {"name": "random", "draws": 50}, "exhaustive"])
def test_knowledge_is_obeyed_against_the_data(strategy, space, chain):
    knowledge = {"tiers": [["y"], ["x"]], "required": ["lone -> x"], "no_edges_within": [["y", "z"]], "max_parents": 1}
    knowledge["forbidden"] = ["x -- y"]
    result = learn(chain[:100], space=space, strategy=strategy, knowledge=knowledge)
    for ranked in result.ranking:
        arrows = ranked.graph.directed
        assert ("lone", "x") in arrows
        assert not {("x", "y"), ("y", "z"), ("z", "y")} & {*arrows, *ranked.graph.undirected}
        assert len({effect for _, effect in arrows}) == len(arrows)
    assert result.edges[result.edges.supplied].source.tolist() == ["lone"]


def test_many_rows_need_no_square_array_and_parts_that_do_refuse():
    x, noise = np.random.default_rng(0).normal(size=(2, 750_000))
    data = np.column_stack([x, x**2 + noise])
    tracemalloc.start()
    graph = learn(data).graph
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert graph == Graph.parse("0 -> 1")
    assert peak < 2**30
    with pytest.raises(UserError, match="sparse-gp"):
        learn(data, regressor="gp")


def test_a_time_limit_gives_the_best_graph_so_far(chain):
    result = learn(chain, time_limit=1e-9, knowledge={"required": ["x -> y"]})
    assert not result.record.finished
    assert ("x", "y") in result.graph.directed


@pytest.mark.parametrize("digits", [1, 6])
def test_copied_rows_count_once(digits):
    original = np.random.default_rng(0).normal(size=(100, 4)).round(digits)
    result = learn(np.tile(original, (3, 1)))
    assert result.edges.empty
    assert result.score == learn(original).score
    assert "Dropped 200 rows: copies" in " ".join(result.notices)


@pytest.mark.parametrize("shape", [(300, 2), (300, 4), (5000, 6)])
def test_coarse_rows_that_repeat_by_chance_are_kept(shape):
    rng = np.random.default_rng(0)
    ratings = (rng.normal(size=(shape[0], 1)) + 0.5 * rng.normal(size=shape)).round().clip(-2, 2)
    assert prepare(ratings).table.rows == shape[0]


def test_one_cell_near_the_limit_of_floats_changes_no_edge():
    a, noise = np.random.default_rng(0).normal(size=(2, 300))
    b = np.r_[1e300, (np.sin(2 * a) + 0.3 * noise)[1:]]
    assert learn(pd.DataFrame({"a": a, "b": b})).graph.directed == (("a", "b"),)
