"""Groups of rows are found where they exist, and nowhere else."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import cgsearch
from cgsearch.errors import UserError
from cgsearch.tables import prepare

RNG = np.random.default_rng(0)
TOWN = np.arange(30).repeat(RNG.integers(2, 20, 30))
HOUSES = pd.DataFrame(
    {
        "area": RNG.exponential(50, 30).round(1)[TOWN],
        "tax": RNG.uniform(1, 9, 30).round(2)[TOWN],
        "coast": RNG.choice(["yes", "no"], 30)[TOWN],
        "price": RNG.normal(size=30)[TOWN] + RNG.normal(size=len(TOWN)),
        "age": RNG.integers(0, 90, len(TOWN)),
    }
)


def groupings(data, **options):
    table = prepare(data, **options).table
    return [(len(found.sizes), [table.names[node] for node in found.traits]) for found in table.groupings]


def test_columns_that_repeat_together_show_the_groups():
    assert "The rows come in 30 groups, each with its own area, coast, tax." in prepare(HOUSES).notices


@pytest.mark.parametrize(
    ("name", "labels"),
    [("town_id", TOWN), ("townID", [f"T{t}" for t in TOWN]), ("day", [f"2024-01-{t + 1:02}" for t in TOWN])],
)
def test_a_repeated_identifier_or_date_shows_the_groups_without_traits(name, labels):
    prepared = prepare(HOUSES[["price", "age"]].assign(**{name: labels}))
    assert prepared.nodes == ("price", "age") and f"The rows come in 30 groups by {name}." in prepared.notices
    assert groupings(HOUSES[["age"]].assign(noise=RNG.normal(size=len(TOWN)), **{name: labels})) == []


def test_a_category_that_names_the_groups_is_their_label_unless_its_type_is_given():
    data = HOUSES.assign(town=[f"town {chr(65 + t // 26)}{chr(65 + t % 26)}" for t in TOWN])
    prepared = prepare(data)
    assert prepared.left_out == {"town": "identifier"} and prepared.nodes == tuple(HOUSES)
    assert any(notice.startswith("Left out, as it only names those groups: town.") for notice in prepared.notices)
    assert groupings(data, types={"town": "category"}) == groupings(data, columns=list(data)) == []
    assert groupings(data.drop(columns="tax")) == [(30, ["area", "coast"])]


def test_a_few_subjects_with_traits_are_groups_but_months_and_school_subjects_are_causes():
    few = HOUSES[TOWN < 10].drop(columns="tax").assign(subject_id=TOWN[TOWN < 10])
    assert groupings(few) == [(10, ["area", "coast"])]
    month = np.arange(240) % 12
    sales = {"month": [f"month {chr(65 + m)}" for m in month], "quarter": month // 3, "summer": abs(month - 6) < 2}
    assert groupings(pd.DataFrame(sales).assign(sales=np.sin(month) + RNG.normal(size=240))) == []
    assert "subject" in prepare(HOUSES[["price"]].assign(subject=[chr(65 + t % 14) * 3 for t in TOWN])).nodes


def test_a_few_large_groups_among_single_rows_are_found():
    customer = np.r_[np.arange(10).repeat(50), np.arange(10, 1000)]
    data = pd.DataFrame({"customer_id": [f"c{c}" for c in customer], "age": RNG.normal(size=1000)[customer]})
    data["income"], data["spend"] = RNG.normal(size=1000)[customer], RNG.normal(size=len(customer))
    assert groupings(data) == [(1000, ["age", "income"])]


def test_a_column_that_changes_within_some_labelled_groups_is_no_trait():
    patient, visit = np.indices((200, 5)).reshape(2, -1)
    smoker = (RNG.random(200) < 0.5)[patient] ^ ((patient < 30) & (visit > 2))
    data = pd.DataFrame({"patient_id": patient, "smoker": smoker, "y": RNG.normal(size=1000)})
    assert groupings(data.assign(rare=np.arange(1000) % 250 == 7)) == [(200, [])]


def test_a_balanced_experiment_is_grouped_only_if_its_runs_differ_beyond_their_factors():
    factors = np.indices((2, 2, 2, 2)).reshape(4, -1).T.repeat(10, axis=0)
    run = np.arange(16).repeat(10)
    data = pd.DataFrame(factors, columns=list("abcd")).assign(run_id=run, y=factors.sum(axis=1) + RNG.normal(size=160))
    assert groupings(data) == groupings(data[data.a == 0].drop(columns="a")) == []
    assert groupings(data.assign(y=data.y + 2 * RNG.normal(size=16)[run])) == [(16, list("abcd"))]


def test_declared_groups_replace_those_found():
    data = HOUSES.assign(batch=np.arange(len(TOWN)) % 4, place=TOWN)
    assert groupings(data, groups=["batch", "place"]) == [(4, []), (30, ["area", "coast", "tax"])]
    assert groupings(data, groups=["place"], columns=["price", "tax"]) == [(30, ["tax"])]
    assert groupings(data, groups=[]) == []
    with pytest.raises(UserError, match="nearest name is 'place'"):
        prepare(data, groups=["plaec"])


def test_three_declared_groups_have_traits():
    assert groupings(HOUSES.assign(site=TOWN % 3, beds=(TOWN % 3) ** 2), groups="site") == [(3, ["beds"])]


@pytest.mark.parametrize("labels", [0, np.nan, np.arange(len(TOWN))], ids=["one", "missing", "all different"])
def test_declared_labels_that_make_no_groups_are_refused(labels):
    with pytest.raises(UserError, match="'place' makes no groups"):
        prepare(HOUSES.assign(place=labels), groups=["place"])


def test_a_table_of_nothing_but_names_for_its_groups_is_refused():
    group = np.arange(10).repeat(5)
    names = pd.DataFrame({"code": [f"c{g}" for g in group], "name": [f"n{g}" for g in group], "place": group})
    with pytest.raises(UserError, match="0 columns"):
        prepare(names, groups="place")


def test_labels_keep_all_their_digits_and_ignore_case():
    spelt = [f"town{t}".title() if row % 2 else f"town{t}" for row, t in enumerate(TOWN)]
    for labels in (10**18 + TOWN, spelt):
        for data in (HOUSES.assign(place=labels), pa.table(HOUSES.assign(place=labels))):
            assert groupings(data, groups=["place"]) == [(30, ["area", "coast", "tax"])]


def test_a_row_without_a_label_joins_the_group_with_its_traits_or_stands_alone():
    data = HOUSES.assign(place=np.where(np.arange(len(TOWN)) % 5, TOWN, np.nan))
    assert groupings(data, groups=["place"]) == [(30, ["area", "coast", "tax"])]
    assert groupings(data, groups=["place"], columns=["price", "age"]) == [(30 + data.place.isna().sum(), [])]


def test_a_panel_has_two_groupings():
    firm, year = np.indices((25, 20)).reshape(2, -1)
    rng = np.random.default_rng(1)
    size, founded, oil, rate, sales = rng.normal(size=(5, 500))
    data = {"size": size[firm], "founded": founded[firm], "oil": oil[year], "rate": rate[year], "sales": sales}
    assert groupings(data) == [(25, ["founded", "size"]), (20, ["oil", "rate"])]
    assert groupings(data | {"oil": year, "rate": 1.03**year})[1] == (20, ["oil", "rate"])


def test_groups_do_not_depend_on_the_order_of_rows_or_columns():
    coarse = HOUSES.assign(price=HOUSES.price.round(), age=HOUSES.age // 30, town_id=[f"T{t}" for t in TOWN])
    coarse = coarse.drop(columns=["area", "tax"])
    first, second = (prepare(data).table for data in (coarse, coarse.sample(frac=1, random_state=0).iloc[:, ::-1]))
    np.testing.assert_array_equal(first.groupings[0].codes, second.groupings[0].codes)


@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_formulas_ties_and_spikes_make_no_groups(rows, seed):
    rng = np.random.default_rng(seed)
    price, count = rng.choice(rng.uniform(1, 90, 12).round(2), rows), rng.integers(1, 8, rows)
    age, other, bought = rng.integers(18, 78, rows), rng.integers(1, 8, rows), rng.random(rows) < 0.3
    tables = [
        {"price": price, "count": count, "revenue": price * count},
        {"price": price, "revenue": price * count},
        {"age": age, "log": np.log(age), "square": (age - 45) ** 2, "decade": age // 10},
        {"a": count, "b": other, "ratio": count / other, "sum": count + other},
        {"spend": bought * rng.exponential(size=rows).round(1), "weight": bought * rng.exponential(size=rows)},
        cgsearch.simulate(rows=rows, nodes=6, noise="counts", seed=seed)[0],
    ]
    for data in tables:
        assert groupings(pd.DataFrame(data).assign(noise=rng.normal(size=rows))) == []


def test_a_column_that_was_named_for_groups_is_not_said_to_be_left_out():
    notices = prepare(HOUSES.assign(town=TOWN), groups=["town"]).notices
    assert "groups by town" in " ".join(notices) and "Left out" not in " ".join(notices)
