"""A model's draws and averages over blanks, against the formulas for Gaussians."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import cgsearch
from cgsearch.models.completion import complete

MIXING = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [0, 0.8, 0, 0.6]])  # a -> b -> c; b -- d
COVARIANCE = MIXING @ MIXING.T
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 4)) @ MIXING.T, columns=list("abcd"))


@pytest.fixture(scope="module")
def model():
    return cgsearch.fit(DATA, "a -> b; b -> c; b -- d", regressor="linear")


@pytest.mark.parametrize("hidden", [[0], [1], [2], [3], [0, 1], [1, 2, 3]])
def test_draws_follow_the_distribution_given_the_rest(hidden, model):
    row, seen = np.array([0.5, 1.5, 2.0, 1.0]), [node for node in range(4) if node not in hidden]
    rows = np.tile(row, (1000, 1))
    rows[:, hidden] = np.nan
    drawn = complete(model.equations, rows, np.isnan(rows), np.random.default_rng(0), sweeps=12)
    spread = np.linalg.inv((precision := np.linalg.inv(COVARIANCE))[np.ix_(hidden, hidden)])
    assert (drawn[:, seen] == row[seen]).all()
    assert drawn[:, hidden].mean(axis=0) == pytest.approx(
        -spread @ precision[np.ix_(hidden, seen)] @ row[seen], abs=0.12
    )
    assert drawn[:, hidden].std(axis=0) == pytest.approx(spread.diagonal() ** 0.5, rel=0.1)


def test_a_child_says_nothing_in_a_row_that_does_not_count_for_it(model):
    rows, weights = np.tile([np.nan, 3.0, 3.0, 0.0], (1000, 1)), np.tile([True, False, True, True], (1000, 1))
    drawn = complete(model.equations, rows, np.isnan(rows), np.random.default_rng(0), 3, weights)
    assert drawn[:, 0].mean() == pytest.approx(0, abs=0.15)


def test_the_likelihood_of_a_row_with_blanks_is_that_of_the_cells_seen(model):
    rows = DATA[:40].mask(np.random.default_rng(1).random((40, 4)) < 0.3)
    expected = [
        multivariate_normal(cov=COVARIANCE[np.ix_(seen, seen)]).logpdf(row[seen]) if seen.any() else 0
        for row, seen in zip(rows.to_numpy(), rows.notna().to_numpy(), strict=True)
    ]
    assert model.log_likelihood(rows) == pytest.approx(expected, abs=0.25)
    assert model.log_likelihood(rows[7:9]) == pytest.approx(model.log_likelihood(rows)[7:9], abs=1e-4)


def test_a_counterfactual_goes_through_a_blank(model):
    rows = DATA[:20].assign(b=np.nan)
    changed = model.counterfactual(rows, {"a": 1})
    assert changed.c.to_numpy() == pytest.approx(rows.c + 1 - rows.a, abs=0.15)
    assert changed.d.equals(rows.d)


def test_a_blank_category_is_summed_over():
    data = DATA[["b"]].assign(kind=np.where(DATA.a > 0, "high", "low"))
    model = cgsearch.fit(data[:500], "kind -> b")
    each = [model.log_likelihood(data[:5].assign(kind=kind)) for kind in ("high", "low", None)]
    assert each[2] == pytest.approx(np.logaddexp(*each[:2]), abs=0.01)
    rows = pd.DataFrame({"b": [-2.0, 2.0], "kind": None})
    assert model.counterfactual(rows, {"b": 0}).kind.tolist() == ["low", "high"]
