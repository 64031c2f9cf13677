"""Tables with blanks, against the graphs that made them."""

import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.errors import UserError
from cgsearch.graphs.structure import Structure
from cgsearch.search.filling import fill_blanks
from cgsearch.search.seen import resting_on_fills
from cgsearch.tables import prepare


def chain(rows=800, width=6, share=0.15):
    rng = np.random.default_rng(0)
    values = rng.uniform(-1, 1, (rows, width))
    for node in range(1, width):
        values[:, node] += 0.8 * values[:, node - 1]
    return pd.DataFrame(values).add_prefix("x").mask(rng.random(values.shape) < share)


def causes(result):
    return {(edge.source, edge.target) for edge in result.record.edges if edge.decided and edge.kind == "directed"}


def pairs(result):
    return {"".join(sorted([edge.source, edge.target])) for edge in result.record.edges}


def filled(data):
    table = fill_blanks(prepare(data).table)[0]
    return pd.DataFrame(table.values, columns=table.names), pd.DataFrame(table.filled, columns=table.names)


def test_scattered_blanks_cost_no_row_and_no_edge():
    result = cgsearch.learn(chain())
    assert result.record.rows == 800
    assert causes(result) == {(f"x{node}", f"x{node + 1}") for node in range(5)}
    assert len(pairs(result)) == 5
    assert len(result.notices) == 1


def test_blanks_that_follow_an_effect_do_not_turn_its_arrows():
    a, b, noise, chance = np.random.default_rng(1).normal(size=(4, 1500))
    c = a - b + 0.6 * noise
    result = cgsearch.learn(pd.DataFrame({"a": a, "b": np.where((c > 0.4) & (chance < 1.5), np.nan, b), "c": c}))
    assert set(result.graph.directed) == {("a", "c"), ("b", "c")}
    assert "best predicted in b by c" in result.notices[1]


def test_blanks_in_an_unrelated_column_decide_nothing():
    a, noise, c = np.random.default_rng(2).normal(size=(3, 1500))
    b = a + 0.8 * noise
    result = cgsearch.learn(pd.DataFrame({"a": a, "b": b, "c": np.where(b < -0.2, np.nan, c)}))
    assert (pairs(result), causes(result)) == ({"ab"}, set())


def test_no_edge_is_invented_among_independent_columns():
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.exponential(size=(600, 6))).assign(kind=rng.choice(list("abc"), 600))
    assert not pairs(cgsearch.learn(data.mask(rng.random(data.shape) < 0.3)))


def test_zeros_that_may_mean_not_measured_support_no_cause():
    rng = np.random.default_rng(4)
    data = pd.DataFrame({"a": rng.normal(40, 8, 700), "b": rng.lognormal(5, 0.5, 700), "c": rng.normal(90, 9, 700)})
    data = data.round().mask(rng.random((700, 1)) < [0.25, 0.45, 0.06], 0)
    result = cgsearch.learn(data)
    assert "ab" in pairs(result)
    assert all("not measured" in edge.reason for edge in result.record.edges)
    assert cgsearch.orient(data.a, data.b).direction == "?"


def test_a_detection_limit_supports_no_cause():
    a, first, second = np.random.default_rng(5).normal(size=(3, 1000))
    b = a + 0.7 * first
    result = cgsearch.learn(pd.DataFrame({"a": a, "b": np.where(b < -0.6, np.nan, b), "c": b + 0.7 * second}))
    assert "no edge at it is decided: b." in " ".join(result.notices)
    assert not causes(result)


def test_what_cannot_be_seen_gets_a_notice_and_no_claim():
    data = chain(width=4, share=0).assign(rare=lambda data: data.x0.where(data.index < 20))
    data.loc[::2, "x1"] = data.loc[1::2, "x2"] = np.nan
    result = cgsearch.learn(data)
    assert "rare (almost empty)" in result.notices[0]
    assert "between them: [x1, x2]" in result.notices[-1]
    assert not causes(result) & {("x1", "x2"), ("x2", "x1")}


def test_filling_keeps_curves_errors_and_rounding():
    rng = np.random.default_rng(6)
    x = rng.uniform(-2, 2, 1500)
    data = pd.DataFrame(
        {"x": x, "y": x * x + 0.3 * rng.normal(size=1500), "z": (10 * x + rng.normal(0, 5, 1500)).round()}
    )
    values, blank = filled(data.mask(rng.random(data.shape) < 0.2))
    for name in "xy":
        assert (values.y - values.x**2)[blank[name]].abs().quantile(0.683) == pytest.approx(0.3, rel=0.2)
    assert (values.z - 10 * values.x)[blank.z].std() == pytest.approx(5, rel=0.15)
    assert (values.z == values.z.round()).all()
    assert sorted(values.x[~blank.x]) == sorted(x[np.isin(x, values.x)])


def test_groups_and_exact_relations_are_found_through_blanks():
    rng = np.random.default_rng(7)
    town = np.arange(600) // 10
    area, a, b = rng.normal(size=60)[town], rng.normal(size=600), rng.normal(size=60)[town] + rng.normal(size=600)
    data = pd.DataFrame({"area": np.where(town < 5, np.nan, area), "a": a, "b": b, "total": a + b})
    prepared = prepare(data.mask(rng.random(data.shape) < 0.1).assign(town=town), groups="town")
    assert prepared.determined == [("a", "b", "total")]
    table = fill_blanks(prepared.table)[0]
    assert table.groupings[0].traits == (table.names.index("area"),)
    assert len(np.unique(table.column(table.names.index("area")))) == 60


def test_the_result_depends_on_no_name_order_or_worker():
    data = chain(400, 4)
    result = cgsearch.learn(data, workers=1)
    other = cgsearch.learn(data.set_axis(list("dbac"), axis=1).iloc[::-1, ::-1], workers=2)
    assert other.score == pytest.approx(result.score, abs=0.01)
    assert cgsearch.evaluate(data, result.graph) == pytest.approx(result.score)


def test_a_stopped_search_resumes_to_the_same_result(tmp_path):
    data = chain(400, 4)
    assert not cgsearch.learn(data, time_limit=1e-6, checkpoint=tmp_path).record.finished
    first, again = (cgsearch.learn(data, checkpoint=tmp_path).record for _ in range(2))
    assert first.edges == again.edges == cgsearch.learn(data).record.edges
    assert again.counts["replayed"]


def test_other_scores_the_bootstrap_and_pairs_use_all_rows():
    data = chain(400, 3)
    result = cgsearch.learn(data, score="gaussian-bic", regressor="linear", space="dag", bootstrap=2, workers=1)
    assert (pairs(result), result.record.rows) == ({"x0x1", "x1x2"}, data.notna().any(axis=1).sum())
    verdict = cgsearch.orient(data.x0, data.x1)
    assert (verdict.direction, verdict.rows) == ("->", data[["x0", "x1"]].notna().any(axis=1).sum())
    with pytest.raises(UserError, match="at least 10 complete rows"):
        cgsearch.orient(data.x0[:200].reindex(data.index), data.x1[200:].reindex(data.index))


def test_an_arrow_that_a_bad_fill_feigns_is_told_from_the_true_ones():
    a, first, second = np.random.default_rng(8).normal(size=(3, 1000))
    data = pd.DataFrame({"a": np.where(np.arange(1000) < 400, np.nan, a), "b": a + first / 2, "c": a + second / 2})
    stand_ins = prepare(data).table
    assert resting_on_fills(stand_ins, Structure.of(3, [(0, 1), (0, 2), (1, 2)]), 2**24) == [(1, 2, 0)]


def test_blanks_in_an_experiment_are_filled_too():
    data = chain(1200, 3, share=0).assign(regime=np.repeat(["rest", "set"], 600))
    data.loc[600:, "x1"] = np.random.default_rng(9).normal(2, 1, 600)
    data.loc[600:, "x2"] += 0.8 * (data.x1 - chain(1200, 3, share=0).x1)[600:]
    result = cgsearch.learn(
        data.mask(np.random.default_rng(10).random(data.shape) < [0.15, 0.15, 0.15, 0]),
        regime="regime",
        targets={"set": ["x1"]},
    )
    assert {("x0", "x1"), ("x1", "x2")} <= causes(result)
    assert "x0x2" not in pairs(result)


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_the_first_draws_lock_in_no_reversed_arrow(seed):
    data, truth = cgsearch.simulate(arrows=1.5, mechanism="linear", noise="skewed", blanks_where_high=0.4, seed=seed)
    assert set(truth.directed) <= set(cgsearch.learn(data).graph.directed)
