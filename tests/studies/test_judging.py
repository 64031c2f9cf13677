import json
from collections import defaultdict
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from cgsearch import Graph, UserError, simulate
from cgsearch.inference.record import Edge
from cgsearch.studies.equivalence import classes
from cgsearch.studies.metrics import METRICS, calibration, compare
from cgsearch.studies.running.runner import run_experiment
from cgsearch.studies.summary import curves
from cgsearch.studies.summary.page import render
from cgsearch.studies.summary.sections import reliability, standard_errors, table_of


def colliders(arrows):
    joined = set(map(frozenset, arrows))
    return {(frozenset([a, c]), b) for (a, b), (c, d) in combinations(arrows, 2) if b == d and {a, c} not in joined}


def slow_class(dag):
    """From all the DAGs with the same skeleton and colliders."""
    orders = permutations(dag.nodes)
    turned = ({tuple(sorted(arrow, key=order.index)) for arrow in dag.directed} for order in orders)
    shared = set.intersection(*(arrows for arrows in turned if colliders(arrows) == colliders(dag.directed)))
    return Graph(dag.nodes, shared, set(dag.directed) - shared)


@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from([0.8, 1.2, 1.4, 1.6]))
def test_classes_match_an_enumeration_and_a_class_stays_as_it_is(first, second, arrows):
    found, truth = (simulate(nodes=5, rows=10, arrows=arrows, seed=seed).truth for seed in (first, second))
    expected = slow_class(found), slow_class(truth)
    assert classes(found, truth) == classes(expected[0], truth) == expected


@pytest.mark.parametrize(
    ("found", "truth", "distance"),
    [
        ("c -> b -> a", "a -> b -> c", 0),
        ("a -> b -- c", "a -> b -> c", 0),
        ("a -> b -- c", "c -> b -> a", 0),
        ("a -> b -- c", "a -> b <- c", 1),
        ("a -- b -- c", "a -> b <- c", 2),
        ("a -> b <- c; b -- d", "a -> b <- c; b -> d", 1),
        ("a -> b <- c; b -> d; b -- d", "a -> b <- c; b -> d", 1),
        ("a -> b <- c", "a -> b -> c", 2),
    ],
)
def test_an_undirected_edge_counts_as_unoriented(found, truth, distance):
    assert compare(Graph.parse(found), Graph.parse(truth))["class_shd"] == distance


@pytest.mark.parametrize(("truth", "partial"), [("a -- b", False), ("a -> b -> c -> a", False), ("a -> b", True)])
def test_only_a_whole_dag_has_a_class(truth, partial):
    assert "class_shd" not in compare(Graph(), Graph.parse(truth), partial=partial)


def test_probabilities_are_scored_and_binned():
    def edge(ends, probability, kind="directed", **more):
        unused = {"evidence": None, "direction_evidence": None, "decided": False}
        return Edge(source=ends[0], target=ends[1], kind=kind, probability=probability, **unused, **more)

    truth = Graph.parse("a -> b -> c; c -- d")
    edges = [edge("ab", 1), edge("cb", 0.9), edge("dc", 0.6, "undirected"), edge("ad", 0.92)]
    metrics = calibration([*edges, edge("ac", None), edge("bd", 1, supplied=True)], truth)
    assert metrics["brier"] == pytest.approx((0.9**2 + 0.4**2 + 0.92**2) / 4) and set(metrics) <= set(METRICS)
    assert reliability(pd.DataFrame([metrics] * 2)).to_numpy() == pytest.approx(np.array([[4, 0.91, 0], [2, 1, 1]]))
    assert calibration(edges, truth, partial=True)["rated_edges"] == 3


@pytest.fixture
def table(tmp_path):
    data = simulate(rows=100, nodes=4, categorical=0.25).data.round(4)
    data.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    return data


def test_tiers_judge_arrows_and_are_kept_from_the_method(load, table):
    sample = load('data: [{file: t.csv, tiers: [[x1], "*", [x4]]}]').runs[0].case.sample(0)
    metrics = sample.judge(Graph.parse("x1 -> x2 -> x3; x4 -> x3; x1 -> x4; x2 -- x4"), [("x4", "x3"), ("x2", "x3")])
    counts = [metrics[name] for name in ("tiered_arrows", "forward_arrows", "decided_tiered", "decided_forward")]
    assert counts == [3, 2, 1, 0] and metrics["forward_share"] == 2 / 3 and not sample.options


@pytest.mark.parametrize(("tiers", "message"), [("[[x1], [x9]]", "x9"), ("[[x1], [x2, x1]]", "two tiers")])
def test_bad_tiers_are_refused(load, table, tiers, message):
    with pytest.raises(UserError, match=message):
        load(f"data: [{{file: t.csv, tiers: {tiers}}}]")


def test_max_rows_takes_nested_samples(load, table):
    runs = load("{data: [{file: t.csv, max_rows: [30, 60, 500]}], seeds: 2}").runs
    rows = defaultdict(list)
    for run in runs:
        rows[run.seed].append(set(run.case.sample(run.seed).frame().itertuples(index=False)))
    small, large, whole = rows[0]
    assert (len(small), len(large)) == (30, 60) and small < large < whole == set(table.itertuples(index=False))
    assert rows[1][0] != small and len({run.identity for run in runs}) == 6


@pytest.mark.parametrize("form", ["parquet", "numbered", "totals", "thousands"])
def test_a_sample_is_read_as_its_whole_table_is(load, tmp_path, form):
    whole = pd.DataFrame(np.random.default_rng(0).integers(500, 5000, (60, 3)), columns=[*"abc"])
    saved = {
        "numbered": whole.assign(entry=range(1, 61)),
        "totals": pd.concat([whole, whole.sum().to_frame().T]),
        "thousands": whole.map("{:,}".format),
    }.get(form, whole)
    (saved.to_parquet if form == "parquet" else saved.to_csv)(tmp_path / "table", index=False)
    for run in load("{data: [{file: table, max_rows: 40}], seeds: 4}").runs:
        rows = set(run.case.sample(run.seed).frame().itertuples(index=False))
        assert len(rows) == 40 and rows < set(whole.itertuples(index=False))


def test_summaries_have_errors_and_curves(load):
    experiment = load("{data: [{simulate: {rows: [20, 400], noise: [skewed, uniform]}}], seeds: 3, metrics: [shd]}")
    results = pd.DataFrame(
        {"data": run.data.label, "method": run.variant.label, "shd": 400 / run.case.settings.rows + run.seed**2}
        for run in experiment.runs
    ).assign(status="ok", weight=1.0, message="")
    assert np.allclose(standard_errors(results, "shd"), stats.sem([0, 1, 4]))
    assert table_of(results, "shd").iloc[0, 0] == "21.67 ± 1.20"
    assert table_of(results[::3], "shd").iloc[0, 0] == "20.00"
    line = curves.points(experiment.runs, results, "shd").query("data == 'simulation (noise=uniform)'")
    assert list(line["x"]) == [20, 400] and np.allclose(line["mean"], [20 + 5 / 3, 1 + 5 / 3])
    assert render(experiment, results).count(", by rows</h2>") == 1


def test_an_optional_method_is_left_out_without_its_program(load):
    text = "{data: [{simulate: {}}], methods: [{}, {command: [%s], optional: true}]}"
    assert [len(load(text % program).runs) for program in ("absent/Rscript", "$NOT_SET/R", "sh")] == [1, 1, 2]


def test_a_run_is_judged_by_its_tiers_and_probabilities(load, table, tmp_path):
    edge = {"source": "x1", "target": "x2", "kind": "directed", "evidence": 1, "direction_evidence": 1}
    result = {"nodes": list(table), "score": 0, "ranking": [], "edges": [edge | {"decided": True, "probability": 0.8}]}
    (tmp_path / "answer").write_text(json.dumps({"directed": [["x1", "x2"]], "result": json.dumps(result)}) + "\n")
    experiment = load("""
        data: [{file: t.csv, truth: x1 -> x2, tiers: [[x2], "*"]}]
        methods: [{command: [sh, -c, cat answer, "{data}"]}]
        metrics: [brier, forward_share]
    """)
    run = run_experiment(experiment, tmp_path / "out").iloc[0]
    assert (run["tiered_arrows"], run["forward_arrows"], run["brier"]) == (1, 0, pytest.approx(0.04))
    assert "75% to 90%" in (tmp_path / "out" / "index.html").read_text()
