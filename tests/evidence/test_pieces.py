"""The numerical pieces of `evidence`, against plain versions and known values."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression

from cgsearch.graphs.structure import Family
from cgsearch.models.regressors.ridge import fit_ridge
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import Workspace
from cgsearch.scores.covariance import fit_precision
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.nodes import explain
from cgsearch.scores.evidence.scale import fit_unequal
from cgsearch.scores.evidence.targets import untie
from cgsearch.support.arrays import tame
from cgsearch.tables.table import Table

SEEDS = st.integers(0, 10_000)


def workspace(*columns, categories=()):
    levels = tuple(tuple(map(str, np.unique(x))) if j in categories else () for j, x in enumerate(columns))
    return Workspace(Table(tuple("abcdef"[: len(columns)]), np.column_stack(columns).astype(float), levels), SparseGp())


def gain(work, node, *parents):
    return explain(work, Family(node, parents)).nats - explain(work, Family(node, ())).nats


@given(SEEDS, st.sets(st.sampled_from(list(combinations(range(6), 2)))))
def test_the_fitted_covariance_meets_its_definition(seed, links):
    sample = np.cov(np.random.default_rng(seed).normal(size=(6, 12)) * np.arange(1, 7)[:, None])
    fitted = np.linalg.inv(fit_precision(sample, sorted(links)))
    assert fitted.diagonal() == pytest.approx(sample.diagonal())
    for pair in combinations(range(6), 2):
        if pair in links:
            assert fitted[pair] == pytest.approx(sample[pair], abs=1e-6)
        else:
            assert np.linalg.inv(fitted)[pair] == pytest.approx(0, abs=1e-6)


@given(SEEDS)
def test_the_ridge_cost_gives_the_dense_marginal_likelihood(seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(7, 40))
    target = features[0] - features[3] + rng.normal(size=40)
    ridge = fit_ridge(features, target, [1, 4, 2])
    covariance = np.eye(40) + features.T / ridge.ridges @ features
    dense = -20 * np.log(target @ np.linalg.solve(covariance, target)) - np.linalg.slogdet(covariance)[1] / 2
    errors = target - ridge.weights @ features
    assert -20 * np.log(errors @ errors) - ridge.cost == pytest.approx(dense)


@pytest.mark.parametrize("law", [stats.norm(3, 2), stats.laplace(), stats.cauchy(), stats.gamma(3), stats.uniform()])
def test_the_likelihood_of_errors_is_near_that_under_their_true_law(law):
    errors = law.rvs(5000, random_state=0)
    truth = law.logpdf(errors).mean() + stats.norm.entropy()
    assert log_likelihood(errors) / 5000 == pytest.approx(truth, abs=0.03)


@given(st.lists(st.sampled_from([0.0] * 9 + [0.1, 0.2, 1.0, 1.5, 7.0]), min_size=3, max_size=200), SEEDS)
def test_untying_parts_ties_and_keeps_the_order_of_unequal_values(values, seed):
    values = np.array([*values, -1.0])
    spread = untie(values, np.random.default_rng(seed).uniform(-0.5, 0.5, len(values)))
    assert len(set(spread)) == len(values)
    assert (np.diff(values[spread.argsort()]) >= 0).all()


def test_taming_pulls_in_wild_cells_and_spares_a_common_value():
    ordinary, doses = np.random.default_rng(0).normal(size=500), np.repeat([0.0, 1, 2, 3, 100], 50)
    tamed = tame(np.r_[ordinary, 999, 1e9, [-9999] * 20])
    assert tamed[:500] == pytest.approx(ordinary)
    assert ordinary.max() < tamed[500] < tamed[501] < 10
    assert ordinary.min() > tamed[502] > -10
    assert (tame(doses) == doses).all()


def test_a_surface_finds_a_pure_interaction():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    work = workspace(a, b, a * b + 0.2 * noise)
    assert work.fit(Family(2, (0, 1))).errors.std() == pytest.approx(0.2, rel=0.15)
    assert Workspace(work.table, SparseGp(rank=0)).fit(Family(2, (0, 1))).errors.std() > 0.8


def test_a_weighted_fit_is_closer_where_the_noise_is_small():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    spread = np.exp(1.5 * x)
    target = np.sin(2 * x) + spread * noise
    work, quiet = workspace(x, target), x < -1
    plain = work.regress(target - target.mean(), (0,))
    weighted = fit_unequal(work, target - target.mean(), (0,), spread)
    misfit = [(fit.errors - spread * noise)[quiet].std() for fit in (plain, weighted)]
    assert misfit[1] < misfit[0] / 3


def test_a_category_gains_what_a_plain_logistic_regression_gains():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    label = (np.outer(x, [-1.5, 0, 2]) + rng.gumbel(size=(2000, 3))).argmax(axis=1)
    chances = LogisticRegression(C=1e6).fit(x[:, None], label).predict_proba(x[:, None])
    plain = np.log(chances[np.arange(2000), label]).sum() + 2000 * stats.entropy(np.bincount(label))
    work = workspace(x, label, categories=[1])
    assert plain - 20 < gain(work, 1, 0) < plain
    assert stats.kstest(explain(work, Family(1, (0,))).errors, "norm").pvalue > 0.01


def test_a_number_and_a_category_share_the_same_evidence_both_ways():
    """Both gains estimate one mutual information. Here the category shifts the spread, and not the mean."""
    rng = np.random.default_rng(0)
    label = rng.integers(0, 2, 2000)
    work = workspace(rng.normal(size=2000) * (1 + 2 * label), label, categories=[1])
    assert gain(work, 0, 1) == pytest.approx(gain(work, 1, 0), rel=0.15)


def test_a_category_that_changes_only_the_shape_gains_as_much_as_a_cause():
    rng = np.random.default_rng(0)
    label = rng.integers(0, 2, 2000)
    work = workspace((rng.exponential(size=2000) - 1) * (2 * label - 1), label, categories=[1])
    assert gain(work, 0, 1) > 0.85 * gain(work, 1, 0) > 100


def test_screening_ranks_missing_parents_first_however_they_act():
    a, b, c, d, e, noise = np.random.default_rng(0).normal(size=(6, 1000))
    work = workspace(a, b, c, d, e, a + a * b + np.cos(2 * c) + 0.5 * np.exp(d) * noise)
    assert {node for node, _ in Evidence().parent_prospects(work, Family(5, (0,)))} == {0, 1, 2, 3}
