"""Exact relations are found, and nothing else is taken for one."""

import numpy as np
import pytest

from cgsearch.tables import prepare


def exact(rng, rows):
    (a, b), (p, q) = rng.normal(size=(2, rows)), rng.lognormal(size=(2, rows))
    height, weight = rng.normal(1.7, 0.1, rows).round(2), rng.normal(75, 12, rows).round(1)
    items, group = rng.integers(1, 6, (12, rows)), rng.integers(0, 4, rows)
    return {
        "multiple": [a, a / 2],
        "sum": [a, b, a + b],
        "all rounded": [a.round(1), b.round(1), (a + b).round(1)],
        "rounded, then rescaled": [a.round(2) * np.pi + 100, b.round(2), (a + b).round(2)],
        "single precision": [column.astype(np.float32) for column in (a + 100, b, a + b)],
        "significant digits": [[float(f"{value:.4g}") for value in column] for column in (p, q, p + q)],
        "all but a row of zeros": [np.r_[0, (a + 9)[1:]], b, np.r_[0, (a + b + 9)[1:]]],
        "all but two wild rows": [a, b, np.r_[50, -30, (a - b)[2:]]],
        "ratio": [height, weight, (weight / height**2).round(1)],
        "logarithm": [p, np.log(p).round(3)],
        "total of ratings": [*items, items.sum(axis=0)],
        "indicators": [group == level for level in range(4)],
        "name and code": [group, np.array(["d", "a", "c", "b"])[group]],
        "two relations that share a column": [a, b, a + b, 3 * a],
    }


def inexact(rng, rows):
    a, b, noise = rng.normal(size=(3, rows))
    dose, heavy = rng.integers(1, 50, rows), rng.standard_cauchy(rows) ** 3
    return {
        "very little noise": [a, b, a + b + 1e-4 * noise],
        "noise above the rounding": [a.round(3), (a + 0.01 * noise).round(3)],
        "an exact dose with a noisy effect": [dose, dose + 0.1 * noise],
        "noise as large as rounding": [dose, dose + 0.3 * noise],
        "heavy tails": [heavy.round(1), (heavy + noise).round(1)],
        "a wild row": list(np.column_stack([[999] * 3, rng.poisson(0.7, (3, rows - 1))])),
        "rare events": list(rng.random((20, rows)) < 2 / rows),
        "ratings": list(rng.integers(1, 6, (30, rows))),
        "copied rows": list(rng.normal(size=(20, 8))[:, np.arange(rows) % 8]),
        "many columns": list(rng.normal(size=(60, rows)).round(1)),
    }


def groups(columns, **others):
    data = {f"x{place:02}": column for place, column in enumerate(columns)}
    return prepare(data | others).determined, tuple(data)


@pytest.mark.parametrize("case", exact(np.random.default_rng(), 9))
def test_an_exact_relation_is_found(case):
    rng = np.random.default_rng(0)
    found, names = groups(exact(rng, 500)[case], other=rng.normal(size=500))
    assert found == [names]


@pytest.mark.parametrize("rows", [10, 30, 500])
@pytest.mark.parametrize("case", inexact(np.random.default_rng(), 9))
def test_no_relation_is_made_up(case, rows):
    for rng in map(np.random.default_rng, range(3)):
        assert groups(inexact(rng, rows)[case])[0] == []


@pytest.mark.parametrize("seed", range(5))
def test_noise_as_large_as_the_rounding_of_a_year_is_no_relation(seed):
    rng = np.random.default_rng(seed)
    year, others = rng.integers(1960, 2010, 200), rng.normal(size=(6, 200))
    assert groups([year, year + others.sum(axis=0) + 0.28 * rng.normal(size=200), *others])[0] == []


def test_relations_are_found_and_kept_with_more_columns_than_rows():
    values = np.random.default_rng(0).normal(size=(30, 200))
    values[:, 7], values[:, 150] = values[:, 3] / 2, values[:, 20] - values[:, 21]
    prepared = prepare(values)
    assert prepared.determined == [("150", "20", "21"), ("3", "7")]
    assert prepared.table.size == 200
    assert prepared.notices[0].endswith("[150, 20, 21], [3, 7].")


@pytest.mark.parametrize("whole", [1, 100])
def test_shares_are_tied_though_their_remainder_is_left_out(whole):
    rng = np.random.default_rng(0)
    rent, food, fuel, _ = whole * rng.dirichlet([6, 3, 2, 2], 500).T
    prepared = prepare({"rent": rent, "food": food, "fuel": fuel, "small": whole * rng.uniform(0, 0.01, 500)})
    assert prepared.determined == [("food", "fuel", "rent")] and "shares of one whole" in prepared.notices[-1]


def test_columns_that_only_fall_as_others_rise_are_no_shares():
    x, e, f, g = np.random.default_rng(0).uniform(size=(4, 500))
    for whole in 50, 130:
        assert not prepare(whole * np.random.default_rng(0).dirichlet([6, 3, 2, 2], 500)[:, :3]).determined
    assert not prepare({"x": 50 * x, "y": 80 - 50 * x + 15 * e}).determined  # only two
    assert not prepare({"x": 20 * x + 4 * e, "y": 20 * x + 4 * f, "z": 85 - 45 * x + 5 * g}).determined
