import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings, strategies as st

from cgsearch import UserError, orient, simulate
from cgsearch.cli import main

ROWS = 600
EFFECTS = {
    "curved": lambda x, rng: np.sin(2 * x) + rng.normal(size=ROWS) / 3,
    "uniform noise": lambda x, rng: x + rng.uniform(-2, 2, ROWS),
    "varying scale": lambda x, rng: np.tanh(x) + (1.05 + np.tanh(x)) * rng.normal(size=ROWS) / 5,
    "cauchy noise": lambda x, rng: x + rng.standard_cauchy(ROWS) / 3,
    "coarsely rounded": lambda x, rng: np.round(x * x + rng.normal(size=ROWS) / 2),
}
NO_DIRECTION = {
    "independent": lambda a, b: (a, b),
    "independent, heavy tails": lambda a, b: (np.exp(2 * a), 1 / b),
    "independent, spikes": lambda a, b: (a.clip(0.5), b.clip(0).round()),
    "linear-Gaussian": lambda a, b: (a, a + b / 2),
    "linear-Gaussian, one column rounded": lambda a, b: (a, np.round(a + b / 2)),
    "exact": lambda a, b: (a, 3 * a + 1),
}


def pair(kind="curved", seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=ROWS)
    return x, EFFECTS[kind](x, rng)


def run(tmp_path, table, *arguments):
    pd.DataFrame(table).to_csv(tmp_path / "data.csv", index=False)
    return CliRunner().invoke(main, ["pair", str(tmp_path / "data.csv"), *map(str, arguments)])


@pytest.mark.parametrize("kind", EFFECTS)
def test_the_cause_is_found(kind):
    directions = [orient(*pair(kind, seed)).direction for seed in range(8)]
    assert directions.count("->") >= 6
    assert "<-" not in directions


@pytest.mark.parametrize("kind", NO_DIRECTION)
def test_no_direction_is_claimed_where_there_is_none(kind):
    draws = np.random.default_rng(0).normal(size=(10, 2, ROWS))
    assert {orient(*NO_DIRECTION[kind](*draw)).direction for draw in draws} == {"?"}


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.sampled_from([10, 30, 200]),
    st.sampled_from([lambda v: v, np.round, np.sign, np.argsort, np.exp]),
    st.sampled_from([{}, {"score": "evidence"}, {"score": "evidence", "regressor": {"residuals": "cross-fitted"}}]),
)
def test_swapping_columns_flips_the_sign_exactly_whatever_the_row_order(seed, rows, coarsen, options):
    x, y = (coarsen(2 * column[:rows]) for column in pair(seed=seed))
    if np.ptp(x) and np.ptp(y):
        verdict, swapped = orient(x, y, **options), orient(y[::-1], x[::-1], **options)
        assert np.isfinite(verdict.evidence)
        assert swapped.evidence == -verdict.evidence
        assert swapped.doubt == verdict.doubt


def test_a_mirror_symmetric_pair_has_no_evidence():
    x, y = pair()
    assert orient(np.r_[x, y], np.r_[y, x]).evidence == 0


def test_units_do_not_matter():
    x, y = pair()
    assert orient(1e6 * x, y / 1e4).evidence == pytest.approx(orient(x, y).evidence, abs=0.01)


def test_one_wild_cell_does_not_turn_the_verdict():
    for column in range(2):
        columns = np.array(pair())
        columns[column, 0] = 9999
        assert orient(*columns).direction == "->"


@pytest.mark.parametrize(
    "score", ["entropy", "hsic", "dhsic", "gaussian-bic", {"name": "dhsic", "measure": "statistic", "width": 2}]
)
def test_the_published_scores_orient_an_additive_pair_with_or_without_kept_fits(score):
    x, y = (column[:200] for column in pair())
    verdict = orient(x, y, score=score, regressor="gp", reuse_fits=True)
    assert verdict.direction == "->"
    assert verdict == orient(x, y, score=score, regressor="gp")
    assert verdict != orient(x, y, score=score, regressor="linear", reuse_fits=True)


def test_a_tie_is_a_question_mark():
    verdict = orient(*pair(), score="gaussian-bic", regressor="linear")
    assert (verdict.direction, verdict.evidence) == ("?", 0)


def test_empty_rows_are_dropped_and_series_lend_their_names():
    x, y = pair()
    verdict = orient(
        pd.Series([*x, np.nan], name="dose"), pd.Series([*y, np.nan], index=range(ROWS, -1, -1), name="pain")
    )
    assert (verdict.columns, verdict.rows, verdict.evidence) == (("dose", "pain"), ROWS, orient(x, y).evidence)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (np.ones(ROWS), pair()[1], {}, "'x' is constant"),
        (range(9), [3, 1, 4, 1, 5, 9, 2, 6, 5], {}, "at least 10"),
        (range(20), range(21), {}, "20 values and y has 21"),
        (np.ones((20, 2)), range(20), {}, "x must be one column"),
        (*pair(), {"scor": "hsic"}, "nearest name is 'score'"),
    ],
)
def test_mistakes_are_named(x, y, options, message):
    with pytest.raises(UserError, match=message):
        orient(x, y, **options)


def test_the_command_follows_the_order_of_the_columns_and_saves_inert_text(tmp_path):
    name = "<script>$a_$</script>"
    table = dict(zip([name, "effect"], pair(), strict=True)) | {"other": pair(seed=1)[0]}
    outs = [part for kind in ("svg", "json") for part in ("--out", tmp_path / f"pair.{kind}")]
    outcome = run(tmp_path, table, "--columns", f"effect,{name}", *outs)
    assert outcome.stdout.splitlines()[0] == f"effect <- {name}"
    assert json.loads((tmp_path / "pair.json").read_text())["evidence"] == pytest.approx(-orient(*pair()).evidence)
    picture = ElementTree.parse(tmp_path / "pair.svg").getroot()
    assert f"{name} → effect (chosen)" in picture.itertext()
    assert not [element for element in picture.iter() if element.tag.endswith("script")]


@pytest.mark.parametrize(
    ("categorical", "options"), [(True, {}), (False, {"score": "hsic", "regressor": {"residuals": "split"}})]
)
def test_other_kinds_of_pair_are_drawn(tmp_path, categorical, options):
    x, y = pair()
    orient(np.where(x > 0, "high", "low") if categorical else x, y, **options).save(tmp_path / "pair.png")
    assert (tmp_path / "pair.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("arguments", "message"), [((), "Choose two with --columns"), (("--out", "pair.dot"), ".svg")])
def test_the_command_names_a_mistake(tmp_path, arguments, message):
    outcome = run(tmp_path, {name: pair(seed=seed)[0] for seed, name in enumerate("abc")}, *arguments)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


@pytest.mark.parametrize("collection", ["an-s", "ls-s", "mn-u"])
def test_public_simulated_pairs(public_data, collection):
    folder = public_data / "pairs" / collection
    index = pd.read_csv(folder / "index.csv")[:20]
    signs = [orient(*pd.read_csv(folder / file).to_numpy().T).evidence > 0 for file in index["file"]]
    assert signs == list(index["cause"] == "x")


def test_columns_that_are_mostly_zeros_get_no_wrong_answer():
    for seed in range(8):
        table, truth = simulate(nodes=2, rows=ROWS, mechanism="linear", noise="spiked", seed=seed)
        assert orient(*(table[name] for name in truth.directed[0])).direction != "<-"
