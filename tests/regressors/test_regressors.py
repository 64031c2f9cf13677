import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, skew
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import ExtraTreeRegressor

import cgsearch
from cgsearch import Family, Regressor, Table, UserError, Workspace
from cgsearch.models.regressors import tukey
from cgsearch.models.regressors.gp import GaussianProcess
from cgsearch.models.regressors.linear import Linear
from cgsearch.models.regressors.ridge import fit_ridge
from cgsearch.registry import resolve
from cgsearch.support.arrays import standardise

rng = np.random.default_rng(0)
X, NOISE, OTHER = rng.normal(size=(3, 150))
Y = 10 + 3 * np.sin(2 * X) + NOISE


class LeastSquares(Regressor):
    name = "least-squares"

    def predict(self, inputs, target, new_inputs, seed):
        return LinearRegression().fit(inputs, target).predict(new_inputs)


def fit(regressor, target, *inputs):
    table, regressor = Table.of(np.column_stack([target, *inputs])), resolve("regressor", regressor)
    regressor = regressor.prepare(Workspace(table, regressor))
    return Workspace(table, regressor).fit(Family(0, tuple(range(1, table.size))))


def test_a_regressor_with_only_predict_is_cross_fitted():
    errors, cost = fit(LeastSquares(), Y, X)
    expected = cross_val_predict(LinearRegression(), X[:, None], Y, cv=PredefinedSplit(np.arange(150) % 5))
    assert errors == pytest.approx(Y - expected)
    assert cost == 0


def test_a_split_predicts_the_first_half_from_the_second():
    line = np.polyfit(X[75:], Y[75:], 1)
    assert fit(Linear(residuals="split"), Y, X).errors == pytest.approx(Y[:75] - np.polyval(line, X[:75]))
    assert fit(Linear(residuals="split"), Y).errors == pytest.approx(Y[:75] - Y.mean())


def test_a_tree_that_memorises_pays_for_every_row_in_sample_and_gains_nothing_cross_fitted():
    tree = {"name": "scikit-learn", "estimator": "DecisionTreeRegressor"}
    assert fit(tree | {"residuals": "in-sample"}, Y, OTHER).cost == pytest.approx(150 * np.log(150) / 2)
    assert fit(tree, Y, OTHER).errors.var() > Y.var()


@pytest.mark.parametrize("transform", ["none", "tukey-mse", "tukey-skew"])
@pytest.mark.parametrize("residuals", ["in-sample", "cross-fitted", "split"])
@pytest.mark.parametrize("regressor", [{"name": "gp"}, {"name": "sparse-gp"}, {"name": "random-forest", "trees": 5}])
def test_flexible_regressors_find_a_curve_under_every_scheme(regressor, residuals, transform):
    errors = fit(regressor | {"residuals": residuals, "transform": transform}, Y, X).errors
    assert 0.7 < errors.std() < 1.6 < fit("linear", Y, X).errors.std()


@pytest.mark.parametrize("width", ["likelihood", "cross-validation", "distances"])
def test_each_width_rule_fits_a_rough_curve_that_the_fixed_width_misses(width):
    rough = np.sin(6 * X) + NOISE / 10
    assert fit(GaussianProcess(width=width), rough, X).errors.std() < 0.13
    assert fit(GaussianProcess(width=0.5, noise=1), rough, X).errors.std() > 0.5


def test_both_gp_solvers_equal_the_textbook_fit_and_marginal_likelihood():
    x, y = standardise(np.c_[X, OTHER], ddof=1), standardise(Y, ddof=1)
    covariance = np.exp(-0.7 * cdist(x, x, "sqeuclidean")) + 0.3 * np.eye(150)
    weights = np.linalg.solve(covariance, y)
    marginal = multivariate_normal(cov=covariance * (y @ weights) / 150).logpdf(y)
    gp = GaussianProcess(width=0.7, noise=0.3)
    for errors, cost in fit(gp, y, X, OTHER), gp.smooth(x, y, 0):
        assert errors == pytest.approx(0.3 * weights)
        assert -75 * np.log(2 * np.pi * np.e * np.mean(errors**2)) - cost == pytest.approx(marginal)


@pytest.mark.parametrize("name", ["gp", "linear"])
def test_an_irrelevant_parent_does_not_pay_for_itself(name):
    fits = [
        fit(name, *pair) for pair in standardise(np.random.default_rng(0).normal(size=(100, 60))).T.reshape(30, 2, 100)
    ]
    gains = [-50 * np.log(errors.var()) - cost for errors, cost in fits]
    assert np.median(gains) < 0.1
    assert np.quantile(gains, 0.9) < 2


def test_tukey_by_error_straightens_a_power_law():
    x = np.linspace(0.1, 5, 100)
    assert abs(fit(Linear(transform="tukey-mse"), 2 / x + 1, x).errors).max() < 1e-9


@pytest.mark.parametrize("shift", [0, -3])
def test_tukey_by_skew_removes_skew_with_or_without_negative_values(shift):
    values = np.exp(X) + shift
    assert abs(skew(tukey.least_skewed(values))) < 0.5 < skew(values)


@pytest.mark.parametrize("exponent", tukey.LADDER)
def test_a_power_has_a_jacobian_of_one(exponent):
    values = np.exp(np.linspace(-1, 1, 2001))
    assert np.log(np.gradient(tukey.power(values, exponent), values)).mean() == pytest.approx(0, abs=1e-4)


def test_a_scikit_learn_object_is_seeded_and_left_untouched():
    tree = ExtraTreeRegressor(min_samples_leaf=5)
    by_name = {"name": "scikit-learn", "estimator": "ExtraTreeRegressor", "parameters": {"min_samples_leaf": 5}}
    assert (fit(tree, Y, X).errors == fit(by_name, Y, X).errors).all()
    assert tree.random_state is None
    assert not hasattr(tree, "tree_")


@pytest.mark.parametrize(
    ("regressor", "message"),
    [
        ({"name": "scikit-learn", "estimator": "os.system"}, "Unknown scikit-learn regressor 'os.system'"),
        ({"name": "scikit-learn", "estimator": "Ridge", "parameters": {"alfa": 1}}, "alfa"),
        ({"name": "scikit-learn", "estimator": "StackingRegressor"}, "Pass it as an object"),
        ({"name": "scikit-learn", "estimator": 3}, "must be a name"),
        (LogisticRegression(), "is a classifier"),
        (PoissonRegressor(), "PoissonRegressor failed"),
        ({"name": "gp", "width": "known-edges"}, "go together"),
        ({"name": "gp", "width": "known-edges", "known": ["0 -> 7"]}, "Unknown column '7'"),
        ({"name": "gp", "width": "known-edges", "known": ["0 -- 1"]}, "arrows alone"),
        ({"name": "gp", "width": float("inf")}, "'width'"),
    ],
)
def test_mistakes_are_named(regressor, message):
    with pytest.raises(UserError, match=message):
        fit(regressor, Y, X)


def test_the_exact_gp_refuses_a_long_table():
    with pytest.raises(UserError, match=r"3,000 rows.*sparse-gp"):
        cgsearch.learn(rng.normal(size=(3001, 2)), regressor="gp")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_features_that_a_huge_target_does_not_follow_get_no_weight():
    fit = fit_ridge(np.array([[1.0, -1, 1, -1]]), 1e9 * np.array([1.0, 1, -1, -1]), [1])
    assert fit.weights == 0 and np.isfinite(fit.cost)
