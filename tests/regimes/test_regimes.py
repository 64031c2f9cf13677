"""Rows from experiments and changing conditions."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cgsearch
from cgsearch.cli import learn, run
from cgsearch.errors import UserError
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import FORWARD, Move, Structure
from cgsearch.inference.edges.grounds import grounds_of
from cgsearch.inference.next_experiment import next_experiment
from cgsearch.inference.record import Edge, Record
from cgsearch.models.simulation import simulate
from cgsearch.search.strategies.rivals import Rival
from cgsearch.tables import prepare

CHAIN = {("a", "b"), ("b", "c"), ("c", "d")}


def chain(regimes, rows=400, seed=0):
    """a -> b -> c -> d, linear and Gaussian. Each regime maps columns to functions of their signal and noise."""
    rng, frames = np.random.default_rng(seed), []
    for label, changes in regimes.items():
        columns, previous = {}, np.zeros(rows)
        for name in "abcd":
            equation = changes.get(name, lambda signal, noise: signal + 0.6 * noise)
            columns[name] = previous = equation(0.8 * previous, rng.normal(size=rows))
        frames.append(pd.DataFrame(columns).assign(condition=label))
    return pd.concat(frames, ignore_index=True)


def knocked(signal, noise):
    return 0.3 * noise - 2


def nudged(signal, noise):
    return signal + 0.6 * noise + 1.5


def randomised(seed, *names, rows=1500):
    """a and b share a hidden cause. In the regime of its name, each is drawn afresh."""
    rng = np.random.default_rng(seed)
    regime, hidden = rng.choice(["control", *names], rows), rng.normal(size=rows)
    own = {name: rng.normal(size=rows) for name in "ab"}
    return pd.DataFrame({k: np.where(regime == k, 1.1 * e, hidden + 0.5 * e) for k, e in own.items()} | {"arm": regime})


KNOCK_DOWNS = chain({"control": {}, **{f"kd_{name}": {name: knocked} for name in "abc"}})
TARGETS = {f"kd_{name}": [name] for name in "abc"}


@pytest.mark.parametrize("targets", [None, TARGETS])
def test_knock_downs_settle_a_chain(targets):
    result = cgsearch.learn(KNOCK_DOWNS, regime="condition", targets=targets)
    assert set(result.graph.directed) == CHAIN
    assert list(result.graph.nodes) == list("abcd")
    assert list(result.edges.grounds) == ["experiment"] * 3
    assert result.shifts == [("kd_a", "a"), ("kd_b", "b"), ("kd_c", "c")]
    assert "kd_b (b)" in str(result)
    assert result.next_experiment is None


def test_a_blank_is_the_control_and_a_name_is_a_target():
    result = cgsearch.learn(chain({None: {}, "a": {"a": nudged}, "b": {"b": knocked}}), regime="condition")
    assert result.record.rows == 1200
    assert set(result.graph.directed) == CHAIN
    assert list(result.edges.query("source != 'c'").grounds) == ["experiment"] * 2
    assert "Set outright: b in b." in result.notices


def test_an_experiment_settles_the_arrows_beyond_it_too():
    graph, last = Structure.of(3, [(0, 1), (1, 2)]), Move(1, 2, FORWARD)
    twin = Rival(Structure.of(3, [(1, 0), (2, 1)]), 20, {(0, 1): 8, (1, 2): 8})
    assert grounds_of(last, graph, Rules(), [twin], {}) == "shape"
    assert grounds_of(last, graph, Rules(), [twin], {0: {1}}) == "experiment"
    assert grounds_of(last, graph, Rules(), [twin], {0: {1}, 1: {1}, 2: {1}}) == "shape"


def test_a_regime_that_changes_nearly_everything_is_no_experiment():
    data = chain({"control": {}, "site": {"a": nudged, "b": knocked, "c": nudged}})
    result = cgsearch.learn(data, regime="condition", targets={"site": list("abc")})
    assert len(result.shifts) > 2
    assert "experiment" not in set(result.edges.grounds)


def test_randomising_a_column_shows_that_it_is_no_cause():
    """b -> a gives the very same distribution as the hidden cause, so that much stays open."""
    result = cgsearch.learn(randomised(0, "a"), regime="arm")
    chances = result.probabilities.query("source == 'a' and kind == 'directed'").probability
    assert chances.sum() < 0.01
    assert not result.edges.decided.any()
    assert result.next_experiment == ("b", 1)


def test_randomising_both_columns_shows_a_hidden_cause():
    result = cgsearch.learn(randomised(0, "a", "b"), regime="arm")
    assert result.edges[["kind", "decided"]].to_numpy().tolist() == [["undirected", True]]


@pytest.mark.parametrize("seed", range(5))
def test_set_and_nudged_targets_are_told_apart(seed):
    regimes = {"b": {"b": nudged}, "c": {"c": knocked}, "d": {"d": lambda signal, noise: 0 * noise + 1}}
    table = prepare(chain({"control": {}} | regimes, rows=150, seed=seed), regime="condition").table
    assert (table.regime.nudged, table.regime.cut) == (((1, 1),), ((2, 2), (3, 3)))
    assert (~table.weights).sum(axis=0).tolist() == [0, 0, 150, 150, 0]


def test_a_nudge_onto_another_part_of_a_curve_is_no_cut():
    regimes = {"control": {}, "b": {"b": lambda signal, noise: signal + 0.6 * noise + np.pi}}
    data = chain({label: changes | {"c": lambda s, e: np.sin(s / 0.8) + 0.6 * e} for label, changes in regimes.items()})
    assert prepare(data, regime="condition").table.regime.cut == ()


@pytest.mark.parametrize("change", [nudged, lambda s, e: s + 1.5 * e, lambda s, e: 0.6 * e - s])
def test_a_change_of_level_spread_or_slope_is_found_where_it_starts(change):
    data = chain({"control": {}, "sham": {}, "drug": {"a": nudged, "c": change}})
    result = cgsearch.learn(data, regime="condition", targets={"drug": "a"})
    assert result.shifts == [("drug", "a"), ("drug", "c")]


def test_a_shift_costs_the_same_however_many_regimes_lack_it():
    data = chain({"control": {}} | {f"site {k}": {} for k in range(200)} | {"odd": {"c": knocked}}, rows=12)
    assert cgsearch.learn(data, regime="condition").shifts == [("odd", "c")]


def test_a_saved_model_answers_for_the_control(tmp_path):
    data = chain({"control": {}, "up": {"a": nudged}, "c": {"c": knocked}})
    data["e"] = np.where(data.d + (data.condition == "up") + np.random.default_rng(1).normal(size=1200) > 0, "y", "n")
    cgsearch.learn(data, regime="condition").save(tmp_path / "result.json")
    result = cgsearch.load(tmp_path / "result.json")
    rows = result.model.sample(4000)
    assert ("up", "e") in result.shifts
    assert list(rows) == list("abcde")
    assert rows[list("abcd")].mean().abs().max() < 0.15
    assert (rows.e == "y").mean() == pytest.approx(0.5, abs=0.07)
    assert result.model.sample(4000, do={"b": 1}).c.mean() == pytest.approx(0.8, abs=0.15)
    assert np.isfinite(result.model.log_likelihood(rows)).all()
    with pytest.raises(UserError, match="answers for the control"):
        result.model.sample(5, do={"condition": "up"})


def test_targets_come_from_flags_or_a_file(tmp_path):
    KNOCK_DOWNS.to_csv(data := tmp_path / "data.csv", index=False)
    (file := tmp_path / "targets.csv").write_text("regime,target\ncontrol,\nkd_a,a\nkd_b,b\nkd_c,c\n")
    for targets in str(file), "kd_a=a,kd_b=b,kd_c=c":
        out = tmp_path / "result.json"
        flags = ["--regime", "condition", "--targets", targets, "--out", str(out)]
        assert CliRunner().invoke(learn.command, [str(data), *flags]).exit_code == 0
        assert "Set outright: b in kd_b, c in kd_c." in cgsearch.load(out).notices


@pytest.mark.parametrize(("labels", "key"), [((False, True), True), ((0, 1), 1), (("No", "Yes"), "yes")])
def test_a_flag_can_be_the_regime(labels, key):
    data = chain({labels[0]: {}, labels[1]: {"b": knocked}})
    assert prepare(data, regime="condition", targets={key: "b"}).table.regime.cut == ((1, 1),)


def test_an_experiment_file_finds_its_targets_beside_it(tmp_path):
    KNOCK_DOWNS.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "targets.csv").write_text("regime,target\nkd_b,b\n")
    table = "{file: data.csv, regime: condition, targets: targets.csv, truth: a -> b; b -> c; c -> d}"
    (file := tmp_path / "study.yaml").write_text(f"data: [{table}]\nmethods: [{{name: ours}}]\nseeds: 1\n")
    assert CliRunner().invoke(run.command, [str(file), "--out", str(tmp_path / "out")]).exit_code == 0
    assert list(pd.read_csv(tmp_path / "out" / "results.csv").shd) == [0]
    assert "Set outright: b in kd_b." in cgsearch.load(next(tmp_path.glob("out/runs/*/result.json"))).notices


def test_a_category_that_marks_conditions_is_pointed_out():
    assert any("--regime condition" in notice for notice in prepare(KNOCK_DOWNS).notices)
    assert not any("--regime" in notice for notice in prepare(chain({"north": {}, "south": {}})).notices)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regime": "conditon"}, "nearest name is 'condition'"),
        ({"targets": TARGETS}, "need --regime"),
        ({"regime": "a"}, "1,600 regimes"),
        ({"regime": "condition", "targets": {"kd_e": "a"}}, "Unknown regime 'kd_e'"),
        ({"regime": "condition", "targets": {"kd_a": "e"}}, "Unknown target 'e'"),
        ({"regime": "condition", "targets": TARGETS | {"control": "d"}}, "none is the control"),
        ({"regime": "condition", "score": "gaussian-bic"}, "would pool the regimes"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(UserError, match=message):
        cgsearch.learn(KNOCK_DOWNS, **options)


def test_the_next_experiment_counts_the_arrows_that_follow():
    pairs = ["ab", "bc", "cd", "de", "xy", "xz"]
    doubt = {"kind": "directed", "evidence": 1, "direction_evidence": 0, "decided": False}
    edges = [Edge(source=a, target=b, **doubt) for a, b in pairs]
    assert next_experiment(Record(nodes=list("abcdexyz"), score=0, edges=edges, ranking=[])) == ("a", 4)


@pytest.mark.parametrize("intervention", ["set", "shift"])
def test_the_simulator_acts_on_the_named_column(intervention):
    data, truth = simulate(nodes=4, rows=5000, regimes=4, mechanism="linear", intervention=intervention)
    for cause, effect in truth.directed:
        control, treated = (data[data.regime == label] for label in ("control", effect))
        assert abs(treated[effect].mean() - control[effect].mean()) > 0.8
        assert abs(treated[cause].mean() - control[cause].mean()) < 0.25
        assert (treated[effect].std() < 0.55) == (intervention == "set")


def test_regimes_go_with_blanks_and_resamples():
    data = KNOCK_DOWNS.mask(np.random.default_rng(0).random(KNOCK_DOWNS.shape) < [0.05, 0, 0.05, 0, 0])
    result = cgsearch.learn(data, regime="condition", targets=TARGETS, bootstrap=2)
    assert set(result.graph.directed) == set(result.consensus.directed) == CHAIN


@pytest.mark.parametrize("dose", [False, True])
def test_an_effect_is_that_in_the_control(dose):
    """It is 1 + z. One regime raises z, and another turns the mechanism of y round."""
    rng, regime = np.random.default_rng(0), np.repeat(["control", "z", "other"], 1000)
    z, e, f = rng.normal(size=(3, 3000))
    z += 1.5 * (regime == "z")
    t = 0.3 * z + e if dose else 1 * (0.3 * z + e > 0)
    data = pd.DataFrame({"z": z, "t": t, "y": np.where(regime == "other", -2 * t, t * (1 + z)) + z + 0.5 * f})
    options = {"regime": "arm", "graph": "z -> t -> y; z -> y", "values": (0, 1)}
    answer = cgsearch.effect(data.assign(arm=regime), "t", "y", **options)
    assert answer.estimate == pytest.approx(1, abs=0.15)
    assert answer.high - answer.low < 0.3
    with pytest.raises(UserError, match="regime"):
        cgsearch.effect(data.assign(arm=regime), "arm", "y", **options)


def test_a_single_regime_is_refused():
    data, _ = cgsearch.simulate(nodes=2, rows=50)
    with pytest.raises(cgsearch.UserError, match="has 1 regime; it needs 2"):
        cgsearch.learn(data.assign(site="north"), regime="site")
