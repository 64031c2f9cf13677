"""Codes that stand for a missing cell, and values that only look like them."""

import numpy as np
import pandas as pd
import pytest

from cgsearch.errors import UserError
from cgsearch.tables import prepare

RNG = np.random.default_rng(0)
OTHER, LEVEL, RATING = RNG.normal(size=300), RNG.normal(50, 10, 300).round(1), RNG.integers(1, 6, 300)


def table(values, *first):
    return pd.DataFrame({"x": [*first, *values[len(first) :]], "other": OTHER})


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (LEVEL, [-999, -999]),
        (LEVEL, [9999, 9999, -999]),
        (LEVEL, [np.float32(-999.9)] * 2),
        (RATING, [98, 99, 99]),
        (RATING, [-9, -9]),
        (RATING % 2, [99, 99]),
        (np.exp(LEVEL / 5).round(), [-999, -999]),
    ],
)
def test_a_repeated_code_far_outside_its_column_is_missing(values, codes, assert_same):
    prepared = prepare(table(values, *codes), blanks="drop")
    assert_same(prepared, prepare(table(values)[len(codes) :]))
    assert f"as missing ({len(codes)} cells)" in prepared.notices[0]
    assert prepare(table(values, *codes), types={"x": "number"}).table.filled is None


@pytest.mark.parametrize(
    "data",
    [
        table(LEVEL, 99, 99),
        table(LEVEL, 999),
        table(LEVEL, 500, 500),
        table(RATING + 94),
        table(np.array([19, 29, 39, 99, 999])[RATING - 1]),
        table((OTHER * 500).round(), -999, -999),
    ],
    ids=["a top value", "once", "no code", "saturation", "prices", "within the range"],
)
def test_other_values_stay(data):
    assert prepare(data).table.filled is None


def test_marks_of_the_users_own(read, assert_same):
    data, expected = table(LEVEL, -1, "-1.0", " refused"), prepare(table(LEVEL, *[np.nan] * 3))
    assert_same(prepare(data, missing=[-1, "refused"]), expected)
    assert_same(read(data.to_csv(index=False), missing=["-1", "refused"]), expected)
    assert_same(prepare(table(LEVEL, -1, -1, -1), missing=-1), expected)


def test_zeros_far_below_the_rest_stay_and_are_pointed_out():
    prepared = prepare(table(LEVEL, *[0] * 40))
    assert prepared.table.filled is None
    assert "'x' has 40 zeros" in prepared.notices[0]
    rng = np.random.default_rng(0)
    for values in (rng.poisson(5, 300), rng.exponential(size=300), (10 * OTHER + 5).clip(0).round(1)):
        assert not prepare(table(values, *[0] * 40)).notices


def test_na_is_a_level_of_a_declared_category(read):
    data = table(np.array(["NA", "EU", "APAC"])[np.arange(300) % 3])
    content, types = data.to_csv(index=False), {"x": "category"}
    for prepared in (read(content, types=types), prepare(data, types=types), prepare(data.astype(types))):
        assert (prepared.table.rows, set(prepared.table.levels[1])) == (300, {"NA", "EU", "APAC"})
    assert "NA is a missing cell" in read(content).notices[0]
    assert read(content, types=types, missing="NA").table.filled.sum() == 100
    assert read(table(RATING, "NA").to_csv(index=False), types=types).table.filled.sum() == 1


def test_a_mostly_numeric_label_that_repeats_makes_groups():
    family = np.arange(300) // 5
    data = table([f"{number}A" if number == 7 else number for number in family]).assign(father=LEVEL[family])
    prepared = prepare(data.assign(child=OTHER[family] + OTHER))
    assert (prepared.left_out, len(prepared.table.groupings[0].sizes)) == ({"x": "identifier"}, 60)
    with pytest.raises(UserError, match="row 0 has '1O'"):
        prepare(table(family, "1O"))


def test_the_users_units_and_labels_can_be_recovered():
    prepared = prepare(table(LEVEL * 1e200).assign(site="north", dose=2.5))
    assert sorted(np.ldexp(prepared.table.column(1), prepared.exponents["x"])) == sorted(LEVEL * 1e200)
    assert prepared.constants == {"site": "north", "dose": 2.5}
