"""hsic, dhsic, gaussian-bic and entropy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm, rankdata

import cgsearch
from cgsearch import UserError
from cgsearch.scores.entropy import Entropy
from cgsearch.support.arrays import standardise

SCORES = ["hsic", "dhsic", "gaussian-bic", "entropy"]
TRUTH = "A -> X; B -> Y; X -- Y"


def linked_errors(seed, rows=300):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    u, v = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], rows).T
    return pd.DataFrame({"A": a, "B": b, "X": np.sin(2 * a) + a + u / 2, "Y": np.tanh(2 * b) + b * b / 2 + v / 2})


@pytest.mark.parametrize("score", ["hsic", "gaussian-bic"])
def test_arrows_and_dependent_errors_are_recovered_in_most_draws(score):
    graphs = [cgsearch.learn(linked_errors(seed), score=score).graph for seed in range(6)]
    assert sum(graph == cgsearch.Graph.parse(TRUTH) for graph in graphs) >= 5


def test_whitening_accepts_the_true_graph_that_a_second_regression_rejects():
    for seed in range(3):
        assert cgsearch.evaluate(linked_errors(seed), TRUTH, score="dhsic") > np.log(0.001)
        assert cgsearch.evaluate(linked_errors(seed), TRUTH, preset="pena-hsic") < np.log(1e-10)


@pytest.mark.parametrize(("rows", "tolerance"), [(120, 1e-7), (700, 0.01)])
def test_hsic_equals_its_definition(rows, tolerance):
    table = linked_errors(0, rows)[["A", "X"]]
    centring, kernels = np.eye(rows) - 1 / rows, []
    for _, column in table.items():
        z = norm.ppf(rankdata(column) / (rows + 1))
        kernels.append(centring @ np.exp(-(np.subtract.outer(z, z) ** 2) / z.var() / 0.909872846) @ centring)
    k, m = kernels
    expected = rows * np.vdot(k, m) / np.sqrt(np.vdot(k, k) * np.vdot(m, m))
    assert cgsearch.evaluate(table, "A; X", score="hsic") == pytest.approx(-expected, rel=tolerance)


def test_ties_do_not_pass_for_dependence():
    rng = np.random.default_rng(0)
    spiked = rng.normal(size=(1000, 2)) * (rng.random((1000, 2)) < 0.2)
    assert cgsearch.evaluate(spiked, "0; 1", score="hsic") > -8


def test_gaussian_bic_of_a_saturated_linear_model_is_the_textbook_bic():
    table = linked_errors(0)[["A", "X", "Y"]]
    expected = multivariate_normal(table.mean(), table.cov(ddof=0)).logpdf(table).sum() - 1.5 * np.log(300)
    for graph in "A -> X -> Y; A -> Y", "A -- X -- Y -- A", "A -> X; A -> Y; X -- Y":
        assert cgsearch.evaluate(
            table, graph, score={"name": "gaussian-bic", "count": "edges"}, regressor="linear"
        ) == pytest.approx(expected)


@pytest.mark.parametrize(("law", "entropy"), [("normal", 1.4189), ("uniform", 0), ("exponential", 1)])
@pytest.mark.parametrize("digits", [12, 2])
def test_entropies_of_known_laws_with_and_without_ties(law, entropy, digits):
    values = getattr(np.random.default_rng(0), law)(size=5000).round(digits)
    assert Entropy().entropy(values) == pytest.approx(entropy, abs=0.04)


@pytest.mark.parametrize("score", [*SCORES, {"name": "dhsic", "dependent_errors": "regress"}])
@pytest.mark.parametrize("residuals", ["in-sample", "split"])
def test_exact_relations_have_finite_scores(score, residuals):
    table = linked_errors(0, 60).assign(B=lambda frame: 2 * frame["A"])
    for graph in "A -> B -- X", "A -- B -- X -- A":
        assert np.isfinite(
            cgsearch.evaluate(table, graph, score=score, regressor={"name": "linear", "residuals": residuals})
        )


@pytest.mark.parametrize("score", SCORES)
def test_a_categorical_column_is_refused_by_name(score):
    with pytest.raises(UserError, match=r"categorical column 'kind'.*'evidence'"):
        cgsearch.learn(linked_errors(0).assign(kind=["a", "b", "c"] * 100), score=score)


@pytest.mark.parametrize(("shape", "message"), [((5001, 2), "at most 5,000 rows"), ((12, 4), "14 rows")])
def test_dhsic_refuses_too_many_and_too_few_rows(shape, message):
    with pytest.raises(UserError, match=message):
        cgsearch.learn(np.random.default_rng(0).normal(size=shape), score="dhsic")


def test_a_new_measure_of_dependence_needs_two_methods():
    class Moments(cgsearch.IndependenceScore):
        name = "moments"
        powers: list[int]

        def features(self, errors):
            return standardise(np.power.outer(errors, self.powers))

        def dependence(self, a, b):
            return np.sum((a.T @ b) ** 2) / len(a) / 2

    assert cgsearch.learn(linked_errors(0), score=Moments(powers=[1, 2])).graph == cgsearch.Graph.parse(TRUTH)
