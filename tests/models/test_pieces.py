"""The numerical pieces of a mechanism, against plain versions and known values."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression

from cgsearch import Family, Table, Workspace
from cgsearch.models.covariance import fit_precision
from cgsearch.models.mechanisms import fit_family, fit_mechanism
from cgsearch.models.mechanisms.noise import fit_noise
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.regressors.ridge import fit_ridge
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.scores.evidence import Evidence
from cgsearch.support.ramps import tame, taming

SEEDS = st.integers(0, 10_000)


def workspace(*columns, categories=(), **design):
    levels = tuple(tuple(map(str, np.unique(x))) if j in categories else () for j, x in enumerate(columns))
    table = Table(tuple("abcdef"[: len(columns)]), np.column_stack(columns).astype(float), levels, **design)
    return Workspace(table, SparseGp())


def gain(work, node, *parents):
    return fit_family(work, Family(node, parents)).nats - fit_family(work, Family(node, ())).nats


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


@given(SEEDS, st.sampled_from([None, 0.7]))
def test_the_ridge_cost_gives_the_dense_marginal_likelihood(seed, variance):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(7, 40))
    target = features[0] - features[3] + rng.normal(size=40)
    ridge = fit_ridge(features, target, [1, 4, 2], variance=variance)
    covariance = ridge.variance * (np.eye(40) + features.T / ridge.ridges @ features)
    errors = target - ridge.weights @ features
    fitted = stats.norm(0, (variance or errors @ errors / 40) ** 0.5).logpdf(errors).sum()
    assert fitted - ridge.cost == pytest.approx(stats.multivariate_normal(cov=covariance).logpdf(target))


@given(st.floats(-8, 8), st.floats(0.3, 20))
def test_an_interval_has_the_moments_of_a_truncated_normal(lower, width):
    normals, law = Normals(np.array([[lower], [lower + width]])), stats.truncnorm(lower, lower + width)
    assert normals.means[0] == pytest.approx(law.mean(), abs=1e-6)
    assert normals.sharpness == pytest.approx(1 - law.var(), abs=1e-6)
    assert lower <= normals.draws()[0] <= lower + width


@pytest.mark.parametrize("law", [stats.norm(3, 2), stats.laplace(), stats.cauchy(), stats.gamma(3), stats.uniform()])
def test_the_evidence_for_errors_is_near_their_likelihood_under_their_true_law(law):
    errors = law.rvs(5000, random_state=0)
    fit = fit_noise(errors, errors + np.array([[-1e-4], [1e-4]]))
    assert fit.nats / 5000 - np.log(2e-4) == pytest.approx(law.logpdf(errors).mean(), abs=0.04)
    assert stats.kstest(fit.normals.means, "norm").statistic < 0.04
    assert fit.noise.inverse(fit.noise(errors)) == pytest.approx(errors, abs=1e-5)


def test_censored_errors_give_the_gaussian_behind_them():
    errors = np.maximum(np.random.default_rng(0).normal(-0.5, 2, 5000), 0)
    noise = fit_noise(errors, np.array([np.where(errors, errors - 0.005, -1e4), errors + 0.005])).noise
    assert (noise.table, noise.centre, noise.width) == (None, pytest.approx(-0.5, abs=0.1), pytest.approx(2, abs=0.1))


def test_taming_pulls_in_wild_cells_and_spares_a_common_value():
    ordinary, doses = np.random.default_rng(0).normal(size=500), np.repeat([0.0, 1, 2, 3, 100], 50)
    tamed = tame(np.r_[ordinary, 999, 1e9, [-9999] * 20])
    assert tamed[:500] == pytest.approx(ordinary)
    assert ordinary.max() < tamed[500] < tamed[501] < 10
    assert ordinary.min() > tamed[502] > -10
    assert (tame(doses) == doses).all()


@given(SEEDS)
def test_taming_rises_and_can_be_undone(seed):
    values = np.sort(np.random.default_rng(seed).standard_cauchy(50))
    ramp = taming(values)
    assert (np.diff(ramp(values)) > 0).all() and ramp.inverse(ramp(values)) == pytest.approx(values)


def test_a_surface_finds_a_pure_interaction():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    work = workspace(a, b, a * b + 0.2 * noise)
    assert work.fit(Family(2, (0, 1))).errors.std() == pytest.approx(0.2, rel=0.15)
    assert Workspace(work.table, SparseGp(rank=0)).fit(Family(2, (0, 1))).errors.std() > 0.8


def test_the_fit_is_closer_than_least_squares_where_the_noise_is_small():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    work, quiet = workspace(x, np.sin(2 * x) + np.exp(1.5 * x) * noise), x < -1
    plain = work.table.column(1) - work.fit(Family(1, (0,))).errors
    median = fit_mechanism(work, Family(1, (0,))).value(work.table.values, np.zeros(1000))
    assert (median - np.sin(2 * x))[quiet].std() < (plain - np.sin(2 * x))[quiet].std() / 3


def test_a_category_gains_what_a_plain_logistic_regression_gains():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    label = (np.outer(x, [-1.5, 0, 2]) + rng.gumbel(size=(2000, 3))).argmax(axis=1)
    chances = LogisticRegression(C=1e6).fit(x[:, None], label).predict_proba(x[:, None])
    plain = np.log(chances[np.arange(2000), label]).sum() + 2000 * stats.entropy(np.bincount(label))
    assert plain - 20 < gain(workspace(x, label, categories=[1]), 1, 0) < plain


def test_two_categories_gain_the_same_both_ways():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 3, 500)
    work = workspace(a, np.where(rng.random(500) < 0.4, a, rng.integers(0, 5, 500)), categories=[0, 1])
    assert gain(work, 0, 1) == pytest.approx(gain(work, 1, 0)) and gain(work, 0, 1) > 20


@pytest.mark.parametrize("change", ["spread", "shape"])
def test_a_number_and_a_category_share_the_same_evidence_both_ways(change):
    """Both gains estimate one mutual information, though the category leaves the mean as it is."""
    rng = np.random.default_rng(0)
    label = rng.integers(0, 2, 2000)
    spread, shape = rng.normal(size=2000) * (1 + 2 * label), (rng.exponential(size=2000) - 1) * (2 * label - 1)
    work = workspace(spread if change == "spread" else shape, label, categories=[1])
    assert gain(work, 0, 1) == pytest.approx(gain(work, 1, 0), rel=0.15) and gain(work, 0, 1) > 100


@pytest.mark.parametrize("edges", [[-1.5, -0.5, 0.5, 1.5], [-2, -1.8, 0.9], [0]])
def test_a_rating_gains_what_an_ordinal_probit_gains(edges):
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    rating, cuts = np.digitize(0.8 * x + 0.6 * noise, edges), np.r_[-np.inf, edges, np.inf]
    chances = np.diff(stats.norm.cdf((cuts[[rating, rating + 1]] - 0.8 * x) / 0.6), axis=0)
    truth = np.log(chances).sum() + 2000 * stats.entropy(np.bincount(rating))
    assert gain(workspace(x, rating), 1, 0) == pytest.approx(truth, abs=20)


@pytest.mark.parametrize("categories", [(), (1,)])
def test_rows_of_no_weight_say_nothing(categories):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=1000), np.column_stack([np.ones(1000, bool), np.arange(1000) % 2 == 0])
    y = np.where(weights[:, 1], np.sin(2 * x) + rng.normal(size=1000) / 2, -x)
    y = y > 0 if categories else y
    masked = gain(workspace(x, y, categories=categories, weights=weights), 1, 0)
    assert masked == pytest.approx(gain(workspace(x[::2], y[::2], categories=categories), 1, 0), abs=5)


def test_screening_ranks_missing_parents_first_however_they_act():
    a, b, c, d, e, noise = np.random.default_rng(0).normal(size=(6, 1000))
    work = workspace(a, b, c, d, e, a + a * b + np.cos(2 * c) + 0.5 * np.exp(d) * noise)
    assert {node for node, _ in Evidence().parent_prospects(work, Family(5, (0,)))} == {0, 1, 2, 3}
