from itertools import combinations
from math import factorial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import cdist
from scipy.special import log_ndtr

from cgsearch.models.kernels import dhsic, gaussian

seeds, rows = st.integers(0, 10**6), st.integers(20, 150)


def plain_kernel(points, width):
    return np.exp(-width * cdist(points, points, "sqeuclidean"))


def median_kernel(values):
    distances = sorted((a - b) ** 2 for a, b in combinations(values, 2))
    return plain_kernel(values[:, None], 1 / distances[len(distances) // 2])


@given(seeds, rows, st.integers(1, 3), st.floats(0.01, 30))
def test_the_kernel_and_its_factor_equal_the_plain_matrix(seed, rows, columns, width):
    points = np.random.default_rng(seed).normal(size=(rows, columns)).round(2)
    expected, root = plain_kernel(points, width), gaussian.factor(points, width)
    assert np.allclose(gaussian.kernel(points, points, width), expected, rtol=0, atol=1e-11)
    assert np.allclose(root @ root.T, expected, rtol=0, atol=1e-9)


@given(seeds, rows, st.integers(2, 4))
def test_the_statistic_equals_its_definition(seed, rows, count):
    variables = np.random.default_rng(seed).normal(size=(count, rows)).cumsum(axis=0)
    kernels = np.array([median_kernel(values) for values in variables])
    expected = kernels.prod(0).mean() + kernels.mean((1, 2)).prod() - 2 * kernels.mean(1).prod(0).mean()
    marginals = [dhsic.marginal(values) for values in variables]
    assert dhsic.statistic(marginals) == pytest.approx(rows * expected, rel=1e-8)
    assert [marginal.b for marginal in marginals] == pytest.approx((kernels**2).mean((1, 2)))


def test_p_values_of_independent_variables_are_near_uniform():
    draws = np.random.default_rng(0).exponential(size=(300, 3, 100))
    p = np.exp([dhsic.log_p_value([dhsic.marginal(values) for values in draw]) for draw in draws])
    assert 0.02 < np.mean(p < 0.05) < 0.1
    assert 0.35 < np.mean(p < 0.5) < 0.65


@pytest.mark.parametrize("x", [5.0, 600.0, 800.0, 1e5])
def test_the_gamma_tail_is_right_far_past_underflow(x):
    assert dhsic.log_gamma_tail(0.5, x) == pytest.approx(np.log(2) + log_ndtr(-np.sqrt(2 * x)), rel=1e-12)
    poisson = np.log(sum(x**k / factorial(k) for k in range(30))) - x
    assert dhsic.log_gamma_tail(30, x) == pytest.approx(poisson, rel=1e-12, abs=1e-12)


def test_ties_and_constants_have_a_p_value():
    rng = np.random.default_rng(0)
    spiked = rng.normal(size=200) * (rng.random(200) < 0.2)
    assert dhsic.log_p_value([dhsic.marginal(spiked), dhsic.marginal(spiked**2)]) < -20
    assert dhsic.log_p_value([dhsic.marginal(spiked), dhsic.marginal(np.ones(200))]) == 0
