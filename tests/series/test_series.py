import xml.etree.ElementTree as ET
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import cgsearch
from cgsearch.errors import UserError
from cgsearch.inference import whatif
from cgsearch.studies.metrics import by_lag
from cgsearch.tables import prepare

DELAYS = {("x", "y", 2), ("y", "z", 1)}


def noise(rows=400, columns="abc", seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(columns))), columns=list(columns))


def dated(frame, freq="D"):
    return frame.assign(date=pd.date_range("2020-01-01", periods=len(frame), freq=freq))


def delays(rows=600, seed=0):
    frame = noise(rows, "xyz", seed)
    frame["x"] = lfilter([1], [1, -0.6], frame.x)
    frame["y"] = lfilter([1], [1, -0.5], frame.y + 0.7 * frame.x.shift(2, fill_value=0))
    frame["z"] -= 0.6 * frame.y.shift(1, fill_value=0)
    return frame


def between(result):
    return {(edge.source, edge.target, edge.lag) for edge in result.record.edges if edge.source != edge.target}


@cache
def learnt():
    return cgsearch.learn(dated(delays()), bootstrap=3, workers=1)


STEPS = np.arange(400)[:, None]
UNRELATED = {
    "walks": dated(noise().cumsum()),
    "walks without a clock": noise().cumsum(),
    "trends": dated(noise() + 6 * (STEPS / 400) ** [0.5, 1, 2]),
    "weekends": dated(noise() + (STEPS % 7 > 4) * [8, 2, 1]),
    "a season off the calendar": (noise() + np.sin(STEPS / 3.7 + [0, 1, 2]) * [5, 2, 1]).assign(step=STEPS),
    "a trend under a season": cgsearch.simulate(nodes=3, arrows=0, lags=1, trend=1, season=1, period=30).data,
    "a panel": noise().groupby(STEPS[:, 0] // 40).cumsum().assign(firm=STEPS // 40, year=1980 + STEPS % 40),
}


@pytest.mark.parametrize("name", UNRELATED)
def test_unrelated_series_get_no_edges(name):
    assert between(cgsearch.learn(UNRELATED[name])) == set()
    assert between(cgsearch.learn(UNRELATED[name], time="none"))


def test_unrelated_walks_with_blanks_seldom_get_an_edge():
    tables = [dated(noise(seed=seed).cumsum().mask(noise(seed=seed + 1) > 1.5)) for seed in range(8)]
    assert sum(len(between(cgsearch.learn(table))) for table in tables) <= 2


def independent():
    frame = noise(seed=2)
    frame = frame.assign(b=np.sin(2 * frame.a) + 0.3 * frame.b, kind=STEPS[:, 0] // 100)
    frame = frame.assign(c=frame.c + 2 * frame.kind)
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.a * 300, "D")
    shuffled = frame.sample(frac=1, random_state=0)
    return {
        "stacked": frame,
        "sorted": frame.sort_values("a"),
        "sorted twice": frame.sort_values(["kind", "b"]),
        "dated": dated(shuffled),
        "dated with blanks": dated(shuffled.mask(shuffled > 5)),
        "a date that fixes a column": frame.assign(joined=joined),
        "age": frame.sort_values("a").assign(age=STEPS, **{"year of birth": 2020 - STEPS}),
        "small groups": (frame + 2 * noise(80).loc[STEPS[:, 0] // 5].reset_index(drop=True))[[*"abc"]].assign(
            id=STEPS // 5
        ),
    }


@pytest.mark.parametrize("name", independent())
def test_a_table_that_is_no_series_is_read_as_if_time_were_off(name):
    found, plain = (prepare(independent()[name], **options) for options in ({}, {"time": "none"}))
    assert (found.table.names, found.notices) == (plain.table.names, plain.notices)
    np.testing.assert_array_equal(found.table.values, plain.table.values)


DAYS = pd.date_range("2020-01-01", periods=400)
MONTHS = pd.date_range("1980-01-01", periods=400, freq="MS")
CLOCKS = {
    "day first": {"day": DAYS.strftime("%d/%m/%Y")},
    "month first": {"day": DAYS.strftime("%m/%d/%Y")},
    "digits": {"date": DAYS.strftime("%Y%m%d").astype(int)},
    "weekdays": {"date": pd.bdate_range("2020-01-01", periods=400)},
    "months": {"when": MONTHS},
    "year and month": {"year": MONTHS.year, "month": MONTHS.month},
    "year, month and day": {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day},
    "date and hour": {"date": DAYS[STEPS[:, 0] // 24], "hour": STEPS[:, 0] % 24},
    "seconds": {"t": STEPS[:, 0] / 10},
}


@pytest.mark.parametrize("name", CLOCKS)
def test_every_clock_gives_the_same_table_in_any_order(name):
    table = prepare(delays(400).assign(**CLOCKS[name]).sample(frac=1, random_state=0)).table
    expected = prepare(delays(400).set_index(DAYS)).table
    assert "x (lag 2)" in table.names
    np.testing.assert_array_equal(table.values, expected.values)


@pytest.mark.parametrize("seed", range(5))
def test_no_lag_crosses_a_gap_or_a_series(seed):
    frame = noise(200, seed=seed).assign(shop=np.repeat(list("pqrs"), 50), t=np.tile(np.arange(50), 4))
    frame = frame.sample(frac=0.9, random_state=seed)
    table = prepare(frame, time="t", lags=2).table
    cells = frame.set_index(["shop", "t"]).a.to_dict()
    whole = [(shop, t) for shop, t in cells if (shop, t - 2) in cells]
    found = table.values[:, [table.names.index("a"), past := table.names.index("a (lag 2)")]]
    assert table.rows == len(frame), "too many rows lack a past for them to be dropped"
    assert set(map(tuple, found[~table.filled[:, past]])) == {(cells[shop, t], cells[shop, t - 2]) for shop, t in whole}


def test_a_few_rows_without_a_past_are_dropped():
    table = prepare(noise(200).assign(t=np.arange(200)), time="t", lags=2).table
    assert table.rows == 198 and table.filled is None


def test_a_hidden_driver_of_many_series_is_named_and_their_own_arrows_stay(tmp_path):
    data, _ = cgsearch.simulate(nodes=12, rows=1200, lags=2, mechanism="linear", drivers=1, seed=1)
    cgsearch.learn(data).save(tmp_path / "result.json")
    result = cgsearch.load(tmp_path / "result.json")
    assert len(result.hidden) == 1 and len(result.hidden[0]) >= 9
    found = {(e.source, e.target, e.lag) for e in result.record.edges if e.lag and e.source != e.target}
    assert len(found ^ set(data.attrs["lagged"])) <= 2
    assert np.isfinite(result.model.sample(5).to_numpy()).all()


def test_times_that_make_no_series_are_named():
    with pytest.raises(UserError, match=r"'t' make no series.*--groups"):
        prepare(noise().assign(t=STEPS // 4), time="t")
    with pytest.raises(UserError, match="'t' cannot be the time"):
        prepare(noise().assign(t=["early", "late"] * 200), time="t")


def test_lags_are_found_and_kept_apart_from_the_graph():
    result = learnt()
    assert between(result) == DELAYS
    assert set(result.edges.query("source == target").source) == {"x", "y"}
    assert set(result.edges.grounds) == {"time"}
    assert (result.edges.found == 1).all()
    assert (result.graph.nodes, result.graph.directed) == (("x", "y", "z"), ())
    assert "x -2-> y" in str(result)
    assert cgsearch.evaluate(dated(delays()), result.graph) == pytest.approx(result.score)


def test_a_forbidden_arrow_is_forbidden_at_every_lag():
    found = between(cgsearch.learn(dated(delays()), knowledge={"forbidden": ["x -> y"]}))
    assert ("y", "z", 1) in found
    assert not [lag for *pair, lag in found if pair == ["x", "y"]]


def test_a_saved_model_gives_the_response_over_the_following_steps(tmp_path):
    learnt().save(tmp_path / "result.json")
    model = cgsearch.load(tmp_path / "result.json").model
    expected = [0, 0, 0.7, 1.05, 1.225]
    np.testing.assert_allclose((model.sample(5, do={"x": 1}) - model.sample(5, do={"x": 0})).y, expected, atol=0.2)
    rows = delays()[:5]
    change = model.counterfactual(rows, do={"x": 1}) - model.counterfactual(rows, do={"x": 0})
    np.testing.assert_allclose(change.y, expected, atol=0.2)


def test_pictures_and_exports_show_the_lags_or_say_that_they_do_not(tmp_path, caplog):
    for extension in "svg", "html", "dot", "graphml", "csv", "png":
        learnt().save(tmp_path / f"result.{extension}", magnified=extension == "png")
    texts = set(ET.parse(tmp_path / "result.svg").getroot().itertext())
    assert {"x (own lag 1)", "y (own lag 1)", "z"} <= texts
    assert {"- lag 1", "+ lag 2"} <= {text[:1] + text[5:] for text in texts}
    assert learnt().to_networkx().edges["x", "y", "lag 2"]["lag"] == 2
    assert ("x (lag 2)", "y") in learnt().to_dowhy().edges
    assert not learnt().adjacency().any(axis=None)
    assert "leaves out 4 lagged arrows" in caplog.text


def test_a_resample_takes_whole_blocks():
    table = prepare(dated(delays())).table
    steps = np.sort(table.resample(300, np.random.default_rng(0)).timeline.steps)
    assert len(set(steps)) == 300
    assert np.mean(np.diff(steps) == 1) > 0.85


def test_a_simulated_series_is_recovered_lag_by_lag():
    data, truth = cgsearch.simulate(nodes=5, lags=3, season=1, seed=3)
    result = cgsearch.learn(data)
    lagged = [(a, b, lag) for a, b, lag in between(result) if lag]
    assert by_lag(result.graph, lagged, truth, data.attrs["lagged"]) == {"lagged_shd": 0}
    late = [(a, b, lag + 1) for a, b, lag in lagged]
    assert (
        by_lag(result.graph, late, truth, data.attrs["lagged"]) == {"lagged_shd": 2 * len(lagged)} != {"lagged_shd": 0}
    )


def test_a_walk_that_follows_the_changes_of_another_is_found():
    steps = noise(600)
    assert between(cgsearch.learn(dated(steps.assign(b=steps.b + steps.a.shift(2, fill_value=0)).cumsum()))) == {
        ("a", "b", 2)
    }


def test_a_skewed_series_does_not_explode_when_run_forward():
    data = dated(np.exp(delays()))
    rows = cgsearch.learn(data).model.sample(500)
    assert (rows.max() < 2 * data[[*"xyz"]].max()).all()
    assert rows.x.median() == pytest.approx(1, abs=0.5)


def test_the_check_finds_errors_that_follow_each_other():
    assert not learnt().check.failures
    check = cgsearch.learn(dated(noise().assign(a=lfilter([1], [1, 0, -0.7], noise().a))), lags=1).check
    assert [(failure.node, failure.depends_on) for failure in check.failures] == [("a", "its earlier errors")]


def test_a_what_if_is_given_step_by_step():
    low, high = (whatif.compare(learnt().model, {"x": x}, 0).query("column == 'y'").set_index("step") for x in (0, 1))
    np.testing.assert_allclose((high.after - low.after)[[0, 1, 2, 24]], [0, 0, 0.7, 1.4], atol=0.25)


def test_the_model_of_a_series_takes_blanks_and_has_hidden_causes():
    rng = np.random.default_rng(0)
    push, hidden, *noise = rng.normal(size=(7, 400))
    data = pd.DataFrame({name: hidden + 0.6 * own for name, own in zip("abcd", noise, strict=False)})
    data = data.assign(push=push, after=np.r_[0, 2 * push[:-1]] + noise[-1] / 2, step=range(400))
    model, rows = cgsearch.learn(data, time="step").model, data.head(8).copy()
    rows.loc[3, "after"] = np.nan
    assert model.hidden and np.isfinite(model.log_likelihood(rows)).all()
    changed = model.counterfactual(rows, {"push": 1})
    assert np.allclose(changed.a, rows.a) and changed.after[3] == pytest.approx(2, abs=0.3)
    assert np.allclose((changed.after - rows.after)[4:], 2 * (1 - push[3:7]), atol=0.4)


def one_cause_of_three(seed):
    frame = noise(600, "abcd", seed)
    frame["a"] = lfilter([1], [1, -0.6], frame.a)
    return frame.assign(b=frame.a + frame.b / 2, c=frame.a.shift(fill_value=0) + frame.c / 2, d=frame.a + frame.d)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("blanks", ["a fifth", "all but every third step"])
def test_blanks_in_a_series_feign_no_edge(blanks, seed):
    frame = one_cause_of_three(seed)
    if blanks == "a fifth":
        frame = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.2)
    else:
        frame["b"] = frame.b.where(frame.index % 3 == 0)
    edges = cgsearch.learn(dated(frame)).edges.query("source != target")
    found = {("".join(sorted(edge.source + edge.target)), edge.lag) for edge in edges.itertuples()}
    assert found == {("ab", 0), ("ac", 1), ("ad", 0)}


def test_a_clock_and_weights_are_refused_together():
    with pytest.raises(cgsearch.UserError, match="cannot stand for the cases in 'n'"):
        prepare(noise().assign(step=STEPS, n=1 + STEPS % 2), time="step", weights="n")


@pytest.mark.parametrize("clock", [dated, pd.DataFrame])
def test_a_change_of_regime_is_a_shift_and_the_model_answers_for_the_control(clock):
    frame = delays(seed=1).assign(policy=np.repeat(["control", "new"], [400, 200]))
    frame["z"] += 5 * (frame.policy == "new")
    result = cgsearch.learn(clock(frame), regime="policy", lags=2)
    assert result.shifts == [("new", "z")]
    assert result.model.sample(300).z.mean() == pytest.approx(frame.z[:400].mean(), abs=1)


def test_a_running_total_is_tied_to_its_terms():
    frame = delays()
    result = cgsearch.learn(dated(frame.assign(total=frame.x.cumsum())))
    assert any("exact relation" in notice and "[total, x]" in notice for notice in result.notices)
    assert not result.edges.query("lag == 0 and decided").size


@pytest.mark.parametrize("step", [0, 4])
def test_a_step_between_regimes_is_told_from_a_trend(step):
    frame = noise(400, "ab").assign(policy=np.repeat(["control", "new"], [250, 150]))
    frame["a"] += np.arange(400) / 50 + step * (frame.policy == "new")
    assert cgsearch.learn(dated(frame), regime="policy").shifts == [("new", "a")] * bool(step)


@pytest.mark.parametrize("score", ["gaussian-bic", "entropy"])
def test_a_score_for_numbers_allows_for_a_short_season(score):
    weekly = np.resize([3, 0, -2, 1, 4, -3, 0], 400)
    result = cgsearch.learn(dated(noise(columns="ab").add(weekly, axis=0)), score=score)
    assert result.edges.empty
