"""`cgsearch.effect`, on tables whose true effects are known."""

import json
from math import inf, isnan

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

import cgsearch
from cgsearch.cli import main
from cgsearch.inference.effects.question import Estimate
from cgsearch.inference.effects.weighing import interval

GRAPH = "z -> t -> m -> y -> c; z -> y; t -> c"


def trial(seed, rows=500, dose=False):
    """A confounder z, a mediator m, a collider c, and a weak confounder w that GRAPH lacks. The effect is 1 + z / 2."""
    rng = np.random.default_rng(seed)
    z, w, *noise = rng.normal(size=(6, rows))
    t = z + 0.2 * w + noise[3] if dose else 1.0 * (rng.random(rows) < expit(z + 0.2 * w))
    m = t + noise[0]
    y = m + (0 if dose else t * z / 2) + 2 * np.tanh(z) + 0.5 * w + noise[1]
    return pd.DataFrame({"z": z, "w": w, "t": t, "m": m, "y": y, "c": t + y + noise[2]})


def confounded(seed, rows=1000):
    rng = np.random.default_rng(seed)
    i, j, u, *noise = rng.normal(size=(6, rows))
    t = 2 * np.tanh(i) + j**2 / 2 + u + noise[0]
    m = t + noise[1]
    return pd.DataFrame({"i": i, "j": j, "t": t, "m": m, "y": m + 2 * u + noise[2]})


def covers(answer, truth, width=inf):
    return answer.low < truth < answer.high < answer.low + width


@pytest.mark.parametrize("dose", [False, True])
def test_intervals_cover_and_are_no_wider_than_they_must_be(dose):
    answers = [cgsearch.effect(trial(seed, 300, dose), "t", "y", (0, 1), graph=GRAPH) for seed in range(25)]
    assert sum(covers(answer, 1) for answer in answers) >= 22
    error = np.sqrt(np.mean([(answer.estimate - 1) ** 2 for answer in answers]))
    assert np.median([answer.high - answer.low for answer in answers]) < 6 * error < 1.8
    assert answers[0].adjusted_for == ["z", "w"]


def test_confounders_that_act_only_together_are_allowed_for():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 3000))
    t = 1.0 * (rng.random(3000) < expit(0.7 * a * b))
    data = {"a": a, "b": b, "t": t, "y": t + a * b + noise}
    assert covers(cgsearch.effect(data, "t", "y", graph="a -> t -> y; b -> t; a -> y; b -> y"), 1, width=0.25)


def test_a_small_category_borrows_what_the_other_has_learnt():
    """Alone, 40 rows cannot fit 30 weak causes. With every cause known, the interval would be 0.64 wide."""
    rng = np.random.default_rng(0)
    causes, t = rng.normal(size=(600, 30)), 1.0 * (np.arange(600) < 40)
    data = pd.DataFrame(causes).add_prefix("z").assign(t=t, y=t + causes.sum(axis=1) / 2 + rng.normal(size=600))
    assert covers(cgsearch.effect(data.sample(frac=1, random_state=0), "t", "y", graph="t -> y"), 1, width=1.3)


def test_a_rare_third_category_is_left_off_the_curve():
    data = trial(0)
    data["t"] = data.t.map({0: "none", 1: "pill"}).mask(data.index < 3, "drops")
    answer = cgsearch.effect(data, "t", "y", graph=GRAPH)
    assert covers(answer, 1, width=1)
    assert [row.value for row in answer.curve] == ["none", "pill"]
    assert "Too rare for an effect of their own: drops." in str(answer)
    with pytest.raises(cgsearch.UserError, match="Too few rows or groups have t = 'drops'"):
        cgsearch.effect(data, "t", "y", ("none", "drops"), graph=GRAPH)


@pytest.mark.parametrize(("means", "bounds"), [([1, 1], (1, 1)), ([-1, 1], (-1, 1)), ([1e-30, 1e-30], (0, 0))])
def test_an_interval_holds_where_only_rounding_is_left(means, bounds):
    estimates = [Estimate(np.array([mean]), np.array([2e-17])) for mean in means]
    assert interval(estimates, [1, 1], 0) == pytest.approx(bounds, abs=1e-6)


def test_the_treated_have_their_own_effect():
    data = trial(0, 8000)
    answer = cgsearch.effect(data, "t", "y", among="treated", graph=GRAPH)
    assert covers(answer, 1 + data.z[data.t == 1].mean() / 2)
    assert answer.low > 1


def test_a_learnt_graph_keeps_weak_confounders_and_leaves_out_what_comes_later():
    tiers = [["z", "w"], ["t"], ["m", "y", "c", "late"]]
    data = trial(1).assign(late=np.random.default_rng(9).normal(size=500))
    answer = cgsearch.effect(data, "t", "y", knowledge={"tiers": tiers})
    assert answer.adjusted_for == ["z", "w"]
    assert covers(answer, 1, width=1)


def test_graphs_that_disagree_give_a_range_and_the_fact_that_settles_it():
    t, a, b = np.random.default_rng(0).normal(size=(3, 1000))
    answer = cgsearch.effect(pd.DataFrame({"t": t, "m": t + a, "y": 3 * t + a + b / 2}), "t", "y", (0, 1))
    assert answer.range == pytest.approx((2, 3), abs=0.2)
    assert covers(answer, 2.05) and covers(answer, 2.95)
    assert answer.settle == "whether t affects m"


@pytest.mark.parametrize(
    ("left_out", "graph", "method"),
    [("m", "i -> t -> y; j -> t -- y", "instrument"), (["i", "j"], "t -> m -> y; t -- y", "mediator")],
)
def test_a_hidden_cause_is_got_round(left_out, graph, method):
    tables = (confounded(seed).drop(columns=left_out) for seed in range(3))
    answers = [cgsearch.effect(data, "t", "y", (-1, 1), graph=graph) for data in tables]
    assert {answer.method for answer in answers} == {method}
    assert sum(covers(answer, 2, width=1.2) for answer in answers) >= 2


def test_a_bow_is_found_though_no_chain_graph_has_one():
    data = confounded(0, 2000).drop(columns="m")
    answer = cgsearch.effect(data.assign(y=data.y - data.t + 2 * np.tanh(data.t)), "t", "y", (-1, 1))
    assert answer.method == "instrument"
    assert answer.estimate == pytest.approx(4 * np.tanh(1), abs=0.4)  # adjusting gives 2 more


def test_a_hidden_factor_behind_many_columns_is_not_taken_for_an_effect():
    rng = np.random.default_rng(0)
    kind = np.array([[-3, 0, 3, 0], [0, 3, -3, 2], [3, -3, 0, 5]])[rng.integers(3, size=600)]
    answer = cgsearch.effect(pd.DataFrame(kind + rng.normal(size=(600, 4)), columns=list("tyab")), "t", "y")
    assert answer.method == "none"


def test_of_many_columns_the_telling_ones_are_adjusted_for():
    spare = pd.DataFrame(np.random.default_rng(5).normal(size=(500, 60))).add_prefix("a")
    answer = cgsearch.effect(trial(0).join(spare), "t", "y", graph=GRAPH)
    assert answer.adjusted_for[:2] == ["z", "w"] and len(answer.adjusted_for) == 40
    assert covers(answer, 1)


def test_a_bare_bow_cannot_be_told():
    answer = cgsearch.effect(confounded(0)[["t", "y"]], "t", "y", graph="t -> y; t -- y")
    assert isnan(answer.estimate) and (answer.low, answer.high) == (-inf, inf)
    assert "cannot be told" in str(answer)


def test_labels_and_a_yes_no_outcome():
    rng = np.random.default_rng(0)
    arm = rng.integers(3, size=3000)
    cured = np.where(rng.random(3000) < 0.2 + 0.2 * arm, "yes", "no")
    data = pd.DataFrame({"arm": np.array(["none", "low", "high"])[arm], "cured": cured, "age": rng.normal(size=3000)})
    answer = cgsearch.effect(data, "arm", "cured", ("none", "high"), graph="arm -> cured")
    assert covers(answer, 0.4, width=0.1) and answer.level == "yes"
    expected = {"none": 0, "low": 0.2, "high": 0.4}
    assert {each.value: each.estimate for each in answer.curve} == pytest.approx(expected, abs=0.05)


def test_groups_widen_the_interval():
    rng, group = np.random.default_rng(0), np.arange(800) // 20
    t = rng.integers(2, size=40)[group]
    data = pd.DataFrame({"site": group, "t": t, "y": t + rng.normal(size=40)[group] + rng.normal(size=800)})
    answer = cgsearch.effect(data, "t", "y", graph="t -> y", groups="site")
    assert answer.high - answer.low == pytest.approx(4 * np.sqrt(2 * 1.05 / 20), rel=0.3)


@pytest.mark.parametrize("dose", [False, True])
def test_outcomes_that_are_blank_where_the_confounder_is_high(dose):
    data = trial(2, 4000, dose)[["z", "w", "t", "y"]]
    data["y"] = data.y.mask(np.random.default_rng(0).random(4000) < expit(2 * data.z))
    assert covers(cgsearch.effect(data, "t", "y", (0, 1), graph="z -> t -> y"), 1, width=1)


def test_poor_overlap_and_values_beyond_the_data_are_said():
    data = trial(0, dose=True)
    near, far = (str(cgsearch.effect(data, "t", "y", (0, to), graph=GRAPH)) for to in (0.5, 9))
    assert "Poor overlap" in far and "t = 9 is beyond the data" in far
    assert "Poor overlap" not in near and "beyond" not in near


def test_a_confounder_of_the_stated_strength_would_make_the_whole_effect():
    u, a, b = np.random.default_rng(0).normal(size=(3, 4000))
    answer = cgsearch.effect(pd.DataFrame({"t": u + a, "y": u + b}), "t", "y", graph="t -> y")
    assert answer.robustness == pytest.approx(0.5, abs=0.08)  # u explains half of each


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"treatment": "tt"}, "nearest name is 't'"),
        ({"outcome": "t"}, "different columns"),
        ({"values": (1, 1)}, "must differ"),
        ({"values": (0, 7)}, "Unknown value"),
        ({"values": 1}, "two values"),
        ({"treatment": "z", "among": "treated"}, "is a number"),
        ({"graph": "y -> m -> t"}, "comes before"),
        ({"graph": None, "knowledge": {"required": ["y -> t"]}}, "comes before"),
        ({"graph": None, "knowledge": {"tiers": [["y"], ["t"]]}}, "comes before"),
    ],
)
def test_mistakes(question, message):
    with pytest.raises(cgsearch.UserError, match=message):
        cgsearch.effect(trial(0, 100), **{"treatment": "t", "outcome": "y", "graph": GRAPH} | question)


def test_the_commands(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)))

    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 10, 500)
    data = pd.DataFrame({"=dose": dose, "level": dose**2 + rng.normal(size=500), "other": rng.normal(size=500)})
    data.to_csv(file := tmp_path / "data.csv", index=False)
    saved, means = tmp_path / "saved.json", tmp_path / "means.csv"

    asked = run("effect", file, "--treatment", "=dose", "--outcome", "level", "--values", "2,8", "--out", saved)
    assert "Setting =dose to 8 rather than 2" in asked.output
    assert json.loads(saved.read_text())["estimate"] == pytest.approx(60, abs=1)

    run("learn", file, "--out", saved)
    assert "beyond" not in run("whatif", saved, "--do", "=dose=8", "--out", means).output
    assert pd.read_csv(means, index_col=0)["after"].to_dict() == pytest.approx({"'=dose": 8, "level": 64}, abs=1)
    assert "beyond the data" in run("whatif", saved, "--do", "=dose=20").output
    assert [run("whatif", saved, "--do", wrong).exit_code for wrong in ("level", "level=x", "lvl=1")] == [2, 2, 2]


def test_one_checkpoint_serves_a_search_and_each_question(tmp_path):
    a, *noise = np.random.default_rng(0).uniform(-2, 2, size=(3, 300))
    b = a**3 + noise[0]
    data = pd.DataFrame({"a": a, "b": b, "c": 4 * np.tanh(b / 3) + noise[1] / 2})
    cgsearch.learn(data, checkpoint=tmp_path)
    for question in ("a", "c"), ("c", "a"):  # the second takes two searches
        kept, plain = (cgsearch.effect(data, *question, checkpoint=folder) for folder in (tmp_path, None))
        assert str(kept) == str(plain)
