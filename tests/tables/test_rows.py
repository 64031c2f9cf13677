"""What a row stands for: one case, a copy, a count of cases, or no case at all."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cgsearch import learn
from cgsearch.cli import main
from cgsearch.errors import UserError
from cgsearch.studies.cases import FixedCase, Sample
from cgsearch.tables import prepare, tallies

RNG = np.random.default_rng(0)
CASES = pd.DataFrame(np.where(np.logical_xor.accumulate(RNG.random((900, 3)) < [0.5, 0.2, 0.2], axis=1), "yes", "no"))
CASES.columns = list("abc")
TALLY = CASES.value_counts().reset_index()


def coarse_tables():
    rng = np.random.default_rng(1)
    items, age, rare = rng.integers(1, 6, (8, 3000)), rng.integers(18, 80, 3000), rng.random((9, 3000)) < 0.06
    same = np.where(rng.random((8, 3000)) < 0.8, items[0], items)
    return {
        "rare events and their union": [*rare, rare.any(axis=0)],
        "ratings and their total": [*items[:4], items[:3].sum(axis=0)],
        "ratings and two totals": [*same, same[:4].sum(axis=0), same[4:].sum(axis=0)],
        "age, year of birth and a rare event": [age, 2024 - age, rng.random(3000) < 0.005],
        "two rounded measurements": list(rng.normal(size=(2, 3000)).round(1)),
    }


@pytest.mark.parametrize("case", coarse_tables())
def test_honest_repeats_stay(case):
    assert prepare(np.column_stack(coarse_tables()[case])).table.rows == 3000


def test_some_copies_of_fine_rows_count_once():
    values = np.random.default_rng(0).normal(size=(300, 3)).round(2)
    assert prepare(np.r_[values, values[:60]]).table.rows == 300


@pytest.mark.parametrize("name", ["count", "Freq", "n", "_freq"])
def test_a_tally_gives_the_table_of_its_cases(name, read, assert_same):
    tally = TALLY.rename(columns={"count": name})
    for prepared in (prepare(tally), read(tally.to_csv())):
        assert_same(prepared, prepare(CASES))
        assert prepared.left_out[name] == "count"


@pytest.mark.parametrize("weights", [None, "count"])
@pytest.mark.parametrize("name", ["rownames", "No", "id"])
def test_numbering_the_rows_of_a_tally_changes_nothing(name, weights, assert_same):
    prepared = prepare(TALLY.assign(**{name: range(1, 9)}), weights=weights)
    assert_same(prepared, prepare(CASES))
    assert prepared.left_out[name] == "identifier"


def test_looking_for_a_tally_refuses_nothing_itself():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    data = data.assign(ID=[*map(str, range(39)), "15A"], n=np.arange(40) % 7)
    assert prepare(data, columns=["a", "b"]).table.rows == 40
    with pytest.raises(UserError, match="0 rows"):
        prepare(data[:0])


def test_a_tally_gives_the_same_result():
    result, expected = learn(TALLY.rename(columns={"count": "people"}), weights="people"), learn(CASES)
    assert (result.graph, result.score) == (expected.graph, expected.score)


def test_part_of_a_tally_and_a_tally_of_four_rows(assert_same):
    assert_same(prepare(TALLY, columns=["a", "b"]), prepare(CASES[["a", "b"]]))
    assert_same(prepare(CASES[["a", "b"]].value_counts().reset_index()), prepare(CASES[["a", "b"]]))


def test_a_count_is_no_missing_mark():
    assert prepare(TALLY, missing=TALLY["count"][:1].tolist()).table.rows == 900


def test_an_experiment_samples_the_cases_of_a_tally(tmp_path):
    TALLY.to_csv(tmp_path / "tally.csv", index=False, encoding="utf-16-le")
    sample = FixedCase(Sample(tmp_path / "tally.csv", options={"encoding": "utf-16-le"}), 100, identity="").sample(0)
    assert sample.frame().shape == (100, 3)


def test_a_count_that_is_a_variable_stays_one(frame):
    survey = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 10))).assign(count=np.arange(60) % 17)
    for data in (frame.assign(count=frame.units + 1), CASES.assign(count=np.arange(900) % 7), survey):
        assert prepare(data).kinds["count"] == "number"
    assert prepare(TALLY, types={"count": "number"}).table.rows == 8


def test_weighted_rows_are_neither_copies_nor_groups(frame):
    prepared = prepare(frame.assign(w=[0, 3] + [3] * 38, id=range(40)), weights="w")
    assert (prepared.table.rows, prepared.table.groupings) == (117, ())


@pytest.mark.parametrize("count", [-1, 2.5, np.nan, 1e30])
def test_a_count_must_be_whole(count):
    with pytest.raises(UserError, match=r"'count' must count cases.*row 2 has"):
        prepare(TALLY.assign(count=[5, 5, count, 5, 5, 5, 5, 5]), weights="count")


def test_too_many_cases_are_sampled_whatever_their_order(monkeypatch, assert_same):
    monkeypatch.setattr(tallies, "MOST_CASES", 10_000)
    census = TALLY.assign(count=TALLY["count"] * 10**9)
    prepared = prepare(census)
    assert prepared.table.rows == pytest.approx(10_000, abs=400)
    assert prepared.table.values.mean(axis=0) == pytest.approx((CASES == "yes").mean().to_numpy(), abs=0.02)
    assert "random sample" in prepared.notices[1]
    assert_same(prepare(census.iloc[::-1, ::-1]), prepared)


def test_the_options_reach_every_command(tmp_path):
    tally = pd.concat([TALLY, TALLY[:1].assign(a="отказ")]).rename(columns={"count": "люди"})
    tally.to_csv(file := tmp_path / "tally.csv", index=False, encoding="cp1251")
    flags = [str(file), "--weights", "люди", "--missing", "отказ,-1", "--encoding", "cp1251", "--columns", "a,b"]
    for command in ("learn", "pair"):
        run = CliRunner().invoke(main, [command, *flags, "--out", str(tmp_path / "out.json")])
        assert run.exit_code == 0, run.output
        assert f"Filled {TALLY['count'][0]} missing" in (tmp_path / "out.json").read_text("utf-8")
    entry = {"file": "tally.csv", "weights": "люди", "missing": ["отказ", -1], "encoding": "cp1251", "blanks": "drop"}
    (tmp_path / "study.yaml").write_text(json.dumps({"data": [entry], "methods": [{}], "seeds": 1}))
    run = CliRunner().invoke(main, ["run", str(tmp_path / "study.yaml"), "--out", str(tmp_path / "study")])
    assert run.exit_code == 0, run.output
    assert pd.read_csv(tmp_path / "study" / "results.csv").score.tolist() == pytest.approx([learn(CASES).score])


def matrices(size):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, size)).cumsum(axis=1)).add_prefix("x")
    correlation, lower = data.corr().round(3), np.tri(size, dtype=bool)
    return {
        "square": correlation.to_csv(),
        "without labels": correlation.to_csv(index=False),
        "covariance": (data * np.arange(1, size + 1) ** 3).cov().to_csv(sep=";", decimal=",", float_format="%.3f"),
        "lower": correlation.where(lower).to_csv(),
        "upper": correlation.where(lower.T).to_csv(),
        "zeros above": correlation.where(lower, 0).to_csv(index=False),
        "no diagonal": correlation.where(~lower.T).to_csv(index=False),
        "ragged, under its sample size": "200\n"
        + "".join(line.rstrip() + "\n" for line in correlation.where(lower).to_csv(index=False, sep="\t").splitlines()),
        "as in a paper": pd.concat(
            [data.mean().rename("M"), correlation.map("{}**".format).where(~lower.T)], axis=1
        ).to_csv(),
    }


@pytest.mark.parametrize("size", [4, 12, 40])
@pytest.mark.parametrize("form", matrices(3))
def test_a_matrix_is_called_one(form, size, read):
    with pytest.raises(UserError, match=r"correlation matrix.*rows"):
        read(matrices(size)[form])


def test_a_square_table_of_cases_is_no_matrix():
    assert prepare(np.random.default_rng(0).random((12, 12))).table.rows == 12
