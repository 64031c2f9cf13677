"""Groups of rows are found where they exist, and nowhere else."""

import numpy as np
import pandas as pd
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
    assert "The rows come in 30 groups by town, each with its own area, coast, tax." in prepared.notices
    assert groupings(data, types={"town": "category"}) == []


def test_declared_groups_replace_those_found():
    data = HOUSES.assign(batch=np.arange(len(TOWN)) % 4, place=TOWN)
    assert groupings(data, groups=["batch", "place"]) == [(4, []), (30, ["area", "coast", "tax"])]
    assert groupings(data, groups=["place"], columns=["price", "tax"]) == [(30, ["tax"])]
    assert groupings(data, groups=[]) == []
    with pytest.raises(UserError, match="nearest name is 'place'"):
        prepare(data, groups=["plaec"])


def test_a_row_without_a_label_is_a_group_of_its_own():
    labels = np.where(np.arange(len(TOWN)) % 50, TOWN, np.nan)
    [(count, _)] = groupings(HOUSES.assign(place=labels), groups=["place"])
    assert count == 30 + np.isnan(labels).sum()


def test_a_panel_has_two_groupings():
    firm, year = np.indices((25, 20)).reshape(2, -1)
    rng = np.random.default_rng(1)
    size, founded, oil, rate, sales = rng.normal(size=(5, 500))
    data = {"size": size[firm], "founded": founded[firm], "oil": oil[year], "rate": rate[year], "sales": sales}
    assert groupings(data) == [(25, ["founded", "size"]), (20, ["oil", "rate"])]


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
