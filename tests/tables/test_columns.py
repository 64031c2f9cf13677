"""What each column is taken for, and what happens to missing cells."""

import numpy as np
import pandas as pd
import pytest

from cgsearch.errors import UserError
from cgsearch.tables import prepare

RNG = np.random.default_rng(1)
ROWS = np.arange(40)
DAYS = pd.date_range("2024-01-01", periods=40)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("rating", ROWS % 5 + 1, "number"),
        ("count", RNG.poisson(1, 40), "number"),
        ("sorted", np.sort(RNG.normal(size=40)), "number"),
        ("income", np.sort(RNG.choice(10**5, 40, replace=False)), "number"),
        ("year", ROWS + 1980, "number"),
        ("price index", RNG.choice(10**4, 40, replace=False), "number"),
        ("time", RNG.lognormal(size=40).cumsum(), "number"),
        ("sales_to_date", 20_000 + ROWS**2, "number"),
        ("paid", RNG.choice(10**4, 40, replace=False), "number"),
        ("flag", ROWS % 2, "category"),
        ("dose", ROWS % 2 * 2.5, "category"),
        ("member", ROWS % 3 == 0, "category"),
        ("sign", ["+", "-"] * 20, "category"),
        ("pain", ["None", "mild", "bad", "mild"] * 10, "category"),
        ("children", ["0", "1", "2", "3+"] * 10, "category"),
        ("store_id", ROWS % 4 + 101, "category"),
        ("shares", [0.1 + 0.2, 0.3] * 20, "constant"),
        ("name", pd.Categorical([f"person {row}" for row in ROWS]), "text"),
        ("one", np.ones(40), "constant"),
        ("word", ["same"] * 40, "constant"),
        ("tick", ["x", None] * 20, "constant"),
        ("n", RNG.permutation(40) + 1, "identifier"),
        ("customerID", RNG.choice(10**6, 40), "identifier"),
        ("Respondent", 1000 + 3 * ROWS, "identifier"),
        ("day", DAYS, "date"),
        ("day", DAYS.strftime("%d.%m.%Y"), "date"),
        ("day", DAYS.strftime("%b %d, %Y %I:%M %p"), "date"),
        ("date", DAYS.strftime("%Y%m%d").astype(int), "date"),
        ("day", 45292 + 2 * ROWS, "date"),
        ("timestamp", RNG.random(40).cumsum(), "date"),
        ("created_at", 1.7e9 + ROWS**2, "date"),
        ("remark", [f"note, number {row}\nsecond line" for row in ROWS], "text"),
        ("nothing", [None] * 40, "empty"),
    ],
)
def test_the_kind_of_a_column(name, values, kind, frame, read):
    frame[name] = values
    for prepared in (prepare(frame), read(frame.to_csv(index=False))):
        assert (prepared.kinds | prepared.left_out)[name] == kind
        assert (name in prepared.table.names) == (kind in ("number", "category"))
        assert (name in prepared.nodes) == (kind in ("number", "category", "constant"))
        assert any(name in notice for notice in prepared.notices) == (kind != "number")
        assert prepared.table.rows == 40


def test_ranks_and_a_swept_input_are_no_row_numbers(frame):
    assert not prepare(frame[["price", "units", "change"]].rank(method="first")).left_out
    assert not prepare({"x": ROWS, "y": frame.price}).left_out


@pytest.mark.parametrize("effect", [ROWS / 10, np.cos(ROWS / 3)])
def test_a_variable_that_runs_through_whole_numbers_is_kept_if_anything_changes_with_it(effect, frame):
    frame = frame.assign(dose=ROWS, response=effect + frame.change / 4)
    for data in (frame, frame.sample(frac=1, random_state=0)):
        assert prepare(data).kinds["dose"] == "number"


def test_types_can_be_overridden(frame):
    frame = frame.assign(rating=ROWS % 5, flag=ROWS % 2, id=ROWS, day=DAYS, grade=["1", "2", "1", "x"] * 10)
    types = {"rating": "category", "flag": "number", "id": "number", "day": "number", "grade": "category"}
    prepared = prepare(frame, types=types)
    assert types.items() <= prepared.kinds.items()
    table = prepared.table
    assert table.levels[table.names.index("rating")] == ("0", "1", "2", "3", "4")
    assert np.ptp(table.column(table.names.index("day"))) == 39 * 24 * 3600


def test_a_pandas_category_is_a_category_whatever_its_values(frame):
    assert prepare(frame.assign(site=pd.Categorical(ROWS % 4))).kinds["site"] == "category"


def test_columns_are_chosen_and_excluded(frame):
    prepared = prepare(frame.assign(id=ROWS), columns=["units", "id", "price"], exclude=["price"])
    assert (prepared.nodes, prepared.table.names) == (("units", "id"), ("id", "units"))
    assert prepared.left_out == dict.fromkeys(["région", "price", "change"], "excluded")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["prise", "units"]}, "nearest name is 'price'"),
        ({"exclude": ["Units"]}, "nearest name is 'units'"),
        ({"types": {"units": "categorical"}}, "nearest name is 'category'"),
        ({"types": {"région": "number"}}, "'région' holds numbers, but row 0"),
        ({"columns": ["day", "units"]}, r"'day' cannot be used as it is \(date\)"),
    ],
)
def test_wrong_options_are_refused(options, message, frame):
    with pytest.raises(UserError, match=message):
        prepare(frame.assign(day=DAYS), **options)


def test_a_repeated_name_is_refused(frame, read):
    frame.columns = ["a", "b", "a", "c"]
    for attempt in (lambda: prepare(frame), lambda: read(frame.to_csv(index=False))):
        with pytest.raises(UserError, match="'a' is repeated, in columns 1, 3"):
            attempt()


def test_odd_names_stay_intact(frame, read):
    names = ["R&D spend", "温度", "a -> b", "<b>", "=SUM(A1)", '"x", y', "# of rooms", "Note: z"]
    for start in (0, 4, 6):
        frame.columns = (names * 2)[start : start + 4]
        assert read(frame.to_csv(index=False)).nodes == tuple(frame.columns)


def test_spellings_of_one_category_are_joined_but_short_codes_are_not(frame):
    frame = frame.assign(sex=["Male", "male ", "FEMALE", "female"] * 10, gene=["AA", "Aa", "aa", "Aa"] * 10)
    table = prepare(frame, columns=["sex", "gene"]).table
    assert table.levels == (("AA", "Aa", "aa"), ("female", "male"))


@pytest.mark.parametrize("numbers", [RNG.normal(size=40).round(2), ROWS % 5])
@pytest.mark.parametrize("word", ["n.d.", "<0.1", "1O"])
def test_a_stray_word_is_named_with_its_column_and_row(numbers, word, frame, read):
    frame["level"] = [*numbers[:7], word, *numbers[8:]]
    with pytest.raises(UserError, match=f"'level' holds numbers, but row 9 has '{word}'"):
        read(frame.to_csv(index=False))


def test_a_word_in_most_rows_does_not_turn_measurements_into_categories(frame):
    with pytest.raises(UserError, match="'<LOD' and 24 more"):
        prepare(frame.assign(level=[*RNG.random(15), *["<LOD"] * 25]))


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "NaN", "*", "?", " ?", "-", ".", "None", "#DIV/0!", "#SPILL!", "inf", "-Inf"]
)
def test_missing_cells_are_filled_or_dropped_and_counted(mark, frame, read, assert_same):
    marked = frame.astype(object)
    marked.loc[[3, 5], "price"] = marked.loc[[5], "units"] = mark
    for prepared in (read(marked.to_csv(index=False)), prepare(marked)):
        assert prepared.table.filled.sum(axis=0).tolist() == [0, 2, 0, 1]
        assert (
            "Filled 3 missing or infinite cells from the rest of the row, in price (2), units (1)." in prepared.notices
        )
    assert_same(prepared := prepare(marked, blanks="drop"), prepare(frame.drop([3, 5])))
    assert "Dropped 2 of 40 rows for missing or infinite cells in price (2), units (1)." in prepared.notices


def test_a_table_needs_no_complete_row_unless_rows_are_dropped(frame):
    frame.loc[:29, "price"] = frame.loc[15:, "change"] = frame.loc[[0], "région"] = None
    with pytest.raises(UserError, match=r"Dropped 40 of 40 rows.*price \(30\)"):
        prepare(frame, blanks="drop")
    assert prepare(frame).table.rows == 40


def test_kinds_and_categories_are_those_of_the_rows_kept(frame):
    frame = frame.assign(rare=[1] + [0] * 39, site=["far"] + ["a", "b", "c"] * 13)
    frame.loc[0, "price"] = np.nan
    prepared = prepare(frame, exclude=["région"], blanks="drop")
    assert prepared.kinds["rare"] == "constant"
    assert prepared.table.levels[prepared.table.names.index("site")] == ("a", "b", "c")


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_extreme_scales_are_brought_into_range(scale, frame):
    prepared = prepare(frame.assign(change=frame.change * scale))
    assert 0.1 < prepared.table.column(0).std() < 10
    assert any(notice.startswith("Rescaled") for notice in prepared.notices)
