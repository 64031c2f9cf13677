import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st
from scipy import stats

from cgsearch import Graph, UserError, simulate
from cgsearch.cli import main
from cgsearch.registry import resolve


def parents(truth, node):
    return [cause for cause, effect in truth.directed if effect == node]


def linear_errors(data, truth):
    def error(node):
        inputs = data[parents(truth, node)].to_numpy()
        return data[node] - inputs @ np.linalg.lstsq(inputs, data[node])[0]

    return pd.DataFrame({node: error(node) for node in data})


@given(
    space=st.sampled_from(["dag", "cg", "aadmg"]),
    topology=st.sampled_from(["erdos-renyi", "scale-free"]),
    nodes=st.integers(2, 12),
    arrows=st.floats(0, 6),
    links=st.floats(0, 3),
    noise=st.sampled_from(["mixed", "heteroscedastic", "counts", "spiked", "cauchy"]),
    categorical=st.floats(0, 1),
    seed=st.integers(0, 1000),
)
def test_the_truth_lies_in_its_space_and_the_table_is_whole(**settings):
    data, truth = simulate(rows=30, mechanism="mixed", **settings)
    assert resolve("space", settings["space"]).contains(truth.to_structure(list(data)))
    assert data.shape == (30, settings["nodes"])
    assert data.notna().all(axis=None) and np.isfinite(data.select_dtypes("number")).all(axis=None)


def test_the_seed_fixes_everything():
    first, again, other = (simulate(seed=seed, rows=20) for seed in (1, 1, 2))
    assert first.data.equals(again.data) and first.truth == again.truth != other.truth


def test_edges_and_bows_are_as_many_as_asked():
    truth = simulate(space="aadmg", nodes=20, rows=10, arrows=2, links=0.5, bows=0.3).truth
    bows = set(map(frozenset, truth.directed)) & set(map(frozenset, truth.undirected))
    assert (len(truth.directed), len(truth.undirected), len(bows)) == (40, 10, 3)


def test_scale_free_graphs_have_hubs():
    def most_children(topology):
        truth = simulate(nodes=300, rows=10, mechanism="linear", topology=topology).truth
        return pd.Series([cause for cause, _ in truth.directed]).value_counts().max()

    assert most_children("scale-free") > 2 * most_children("erdos-renyi")


def test_neither_variance_nor_position_tells_the_order():
    data, truth = simulate(nodes=200, rows=50, arrows=2, mechanism="linear")
    assert np.allclose(data.std(ddof=0), 1)
    assert np.mean([cause < effect for cause, effect in truth.directed]) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("settings", [{"space": "cg", "links": 0.7}, {"arrows": 0, "hidden": 3}])
def test_undirected_edges_are_the_nonzeros_of_the_errors_precision(settings):
    data, truth = simulate(rows=20_000, mechanism="linear", **settings)
    precision = np.linalg.inv(linear_errors(data, truth).corr())
    partial = np.abs(precision) / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    found = {(data.columns[a], data.columns[b]) for a, b in np.argwhere(np.triu(partial, 1) > 0.05)}
    assert found == set(truth.undirected) != set()


@pytest.mark.parametrize(
    ("noise", "measure", "expected"),
    [
        ("gaussian", stats.kurtosis, 0),
        ("uniform", stats.kurtosis, -1.2),
        ("skewed", stats.skew, 2),
        ("heavy-tailed", lambda x: np.quantile(x, 0.99) / np.quantile(x, 0.75), 5.94),
        ("counts", lambda x: 10 * np.mean(x == x.min()), 10 * np.exp(-1.5)),
        ("spiked", lambda x: 10 * np.mean(x == x.min()), 7),
    ],
)
def test_errors_have_their_distribution(noise, measure, expected):
    column = simulate(rows=40_000, nodes=2, arrows=0, noise=noise).data["x1"]
    assert measure(column) == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize(("mechanism", "interacts"), [("additive", False), ("gp", True), ("neural", True)])
def test_only_joint_mechanisms_have_interactions(mechanism, interacts):
    from cgsearch.models.simulation.mechanisms import MECHANISMS

    corners = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
    contrast = MECHANISMS[mechanism](corners, np.random.default_rng(0)) @ [1, -1, -1, 1]
    assert (abs(contrast) > 1e-3) == interacts


@pytest.mark.parametrize(("linear_gaussian", "plain"), [(0, False), (1, True)])
def test_linear_gaussian_nodes_override_the_rest(linear_gaussian, plain):
    data, truth = simulate(rows=3000, noise="heteroscedastic", linear_gaussian=linear_gaussian)
    assert (stats.normaltest(linear_errors(data, truth)).pvalue.min() > 1e-3) == plain


def test_categorical_columns_depend_on_their_parents():
    data, truth = simulate(rows=2000, nodes=6, arrows=0.5, categorical=1)
    assert data.nunique().between(2, 4).all()
    assert all(stats.chi2_contingency(pd.crosstab(data[a], data[b])).pvalue < 1e-3 for a, b in truth.directed)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"nodez": 3}, "'nodes'"), ({"rows": 10**9}, "at most"), ({"hidden": 6}, "5 at most"), ({"seed": -1}, "seed")],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        simulate(**settings)


def test_the_command_writes_what_python_returns(tmp_path):
    files = [f"--out={tmp_path}/data.csv", f"--truth={tmp_path}/truth.csv"]
    assert CliRunner().invoke(main, ["simulate", "--space=cg", "--rows=20", "--seed=3", *files]).exit_code == 0
    data, truth = simulate(space="cg", rows=20, seed=3)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "data.csv"), data)
    edges = pd.read_csv(tmp_path / "truth.csv", index_col="kind")
    assert Graph(data, edges.loc["directed"].to_numpy(), edges.loc["undirected"].to_numpy()) == truth
