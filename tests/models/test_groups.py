"""What the rows of a group share counts once."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.stats import multivariate_normal

import cgsearch
from cgsearch.models.mechanisms.groups import Carry
from cgsearch.tables import prepare
from cgsearch.tables.grouping import Grouping


def independent_columns(groups, size, seed):
    """Traits, and columns whose level, spread or odds differ by group. None depends on another."""
    rng = np.random.default_rng(seed)
    group = np.arange(groups).repeat(1 + rng.poisson(size, groups))
    rows, normal = len(group), rng.standard_normal
    columns = {
        "a": normal(groups)[group],
        "b": rng.exponential(size=groups).round(2)[group],
        "c": rng.uniform(-1, 1, groups).round(2)[group],
        "kind": rng.choice(["one", "two", "three"], groups)[group],
        "level": normal(rows) + normal(groups)[group],
        "spread": normal(rows) * np.exp(0.4 * normal(groups))[group],
        "odds": rng.logistic(size=rows) + 1.5 * normal(groups)[group] > 0,
        "x": normal(rows),
    }
    return pd.DataFrame(columns), group, rng


@pytest.mark.parametrize(("groups", "size"), [(12, 40), (25, 12), (100, 4)])
def test_sharing_a_group_makes_no_edge(groups, size):
    data, _, _ = independent_columns(groups, size, seed=0)
    assert len(cgsearch.learn(data).edges) == 0


def test_taken_as_independent_the_same_rows_do_make_edges():
    assert len(cgsearch.learn(independent_columns(25, 12, seed=0)[0], groups=[]).edges) > 3


@pytest.mark.parametrize("seed", range(2))
def test_effects_are_found_among_traits_among_rows_and_from_one_to_the_other(seed):
    data, group, rng = independent_columns(100, 6, seed)

    def noise(between, within):
        return between * rng.normal(size=100)[group] + within * rng.normal(size=len(data))

    data["trait"] = np.sin(1.5 * data.a) + data.a / 2 + noise(0.3, 0)
    data["shifted"] = 2 * np.cos(1.5 * data.a) + 1.5 * np.tanh(data.level) + noise(0.5, 0.6)
    data["tilted"] = (2 + 2 * data.c + noise(0.3, 0)) * np.tanh(data.x) + noise(1, 0.4)
    data["event"] = rng.logistic(size=len(data)) + 3 * data.c + noise(0.5, 0) > 0
    found = cgsearch.learn(data).graph
    expected = cgsearch.Graph.parse(
        "a -> trait; a -> shifted; level -> shifted; x -> tilted; c -> tilted; c -> event"
    ).directed
    assert {frozenset(edge) for edge in found.directed + found.undirected} == set(map(frozenset, expected))
    assert set(found.directed) >= set(expected) - {("c", "event")}


@pytest.mark.parametrize("seed", range(3))
def test_traits_that_gain_only_together_are_found(seed):
    rng, town = np.random.default_rng(seed), np.arange(20).repeat(20)
    traits = rng.uniform(-1, 1, (20, 3))[town]
    data = pd.DataFrame(traits, columns=list("abc")).assign(y=3 * traits.sum(axis=1) + rng.normal(size=400))
    assert set(cgsearch.learn(data).graph.directed) == {("a", "y"), ("b", "y"), ("c", "y")}


@pytest.mark.parametrize("seed", range(3))
def test_ranks_that_agree_in_a_few_groups_are_no_proof_of_a_hidden_cause(seed):
    run = np.arange(8).repeat(40)
    data = pd.DataFrame({"run": run, "dose": run, "y": run + np.random.default_rng(seed).normal(size=320)})
    assert list(cgsearch.learn(data, groups="run").graph.directed) == [("dose", "y")]


def test_a_score_that_ignores_groups_says_so():
    data = independent_columns(25, 4, seed=0)[0][["a", "b", "x"]]
    for score, told in [("gaussian-bic", True), ("evidence", False)]:
        notices = cgsearch.learn(data, score=score, regressor="linear").record.notices
        assert any("as independent all the same" in notice for notice in notices) == told


def test_a_slope_of_its_own_in_each_group_is_not_put_down_to_a_trait():
    data, group, rng = independent_columns(25, 30, seed=1)
    data["y"] = (1 + rng.normal(size=25))[group] * data.x + 0.5 * rng.normal(size=len(data))
    assert [{edge.source, edge.target} for edge in cgsearch.learn(data).edges.itertuples()] == [{"x", "y"}]


@pytest.mark.parametrize("sloped", [False, True])
def test_an_effect_gives_the_dense_gaussian_likelihood(sloped):
    rng = np.random.default_rng(0)
    grouping = Grouping.of(rng.integers(0, 40, 300), ())
    direction = rng.normal(size=300) if sloped else np.ones(300)
    errors = 2 * rng.normal(size=40)[grouping.codes] * direction + rng.normal(size=300)
    carry = Carry.fit(iter([(grouping, direction)]), errors)
    first = grouping.firsts[0]
    ratio = (carry.deviations[first] ** 2 - 1) / direction[first] ** 2
    covariance = np.eye(300) + ratio * np.equal.outer(grouping.codes, grouping.codes) * np.outer(direction, direction)
    whitened = multivariate_normal(np.zeros(300)).logpdf(carry(errors)) - np.log(carry.deviations).sum()
    assert whitened == pytest.approx(multivariate_normal(cov=covariance).logpdf(errors))
    assert ratio == pytest.approx(4, rel=0.5)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-9, 9)), min_size=1, max_size=30))
def test_a_grouping_agrees_with_pandas(rows):
    labels, values = np.array(rows).T
    grouping, plain = Grouping.of(labels, ()), pd.Series(values).groupby(labels, sort=False)
    np.testing.assert_array_equal(grouping.codes, plain.ngroup())
    np.testing.assert_allclose(grouping.means(values), plain.mean())
    np.testing.assert_array_equal(values[grouping.firsts], plain.first())
    np.testing.assert_array_equal(grouping.earlier(values), plain.cumsum() - values)


def test_a_resample_takes_whole_groups():
    table = prepare(independent_columns(25, 12, seed=0)[0]).table
    sample = table.resample(200, np.random.default_rng(0))
    whole, drawn = (pd.Series(part.column(0)).value_counts() for part in (table, sample))
    assert sample.rows == 200 and (drawn != whole[drawn.index]).sum() <= 1


@pytest.mark.parametrize(("groups", "size"), [(100, 4), (12, 40)])
def test_the_model_check_allows_for_groups(groups, size):
    data, _, rng = independent_columns(groups, size, seed=0)
    result = cgsearch.learn(data.drop(columns="spread").assign(y=np.sin(2 * data.x) + 0.3 * rng.normal(size=len(data))))
    assert not result.check.failures and [fit.node for fit in result.record.fits] == ["y"]
