"""Hidden causes: named where they win, and doubted against where they come close."""

import numpy as np
import pandas as pd
import pytest

import cgsearch


def causes(result):
    return [(edge.source, edge.target) for edge in result.record.edges if edge.reading == "cause"]


def factor(rng, rows=800, columns="abcde"):
    hidden = rng.normal(size=rows)
    return pd.DataFrame(
        {name: rng.uniform(0.7, 1.3) * hidden + 0.7 * rng.normal(size=rows) for name in columns}
    ), hidden


@pytest.mark.parametrize("kind", ["gaussian", "curved", "populations"])
def test_a_cause_of_all_columns_is_named_and_no_arrow_is_a_cause(kind):
    world = {"nodes": 5, "arrows": 0, "mechanism": "linear", "hidden": 1, "hidden_reach": 5, "hidden_kind": kind}
    data, truth = cgsearch.simulate(seed=3, **world)
    result = cgsearch.learn(data)
    assert (result.hidden, result.graph, causes(result)) == ([tuple(data)], truth, [])


def test_a_questionnaire_has_a_cause_behind_each_scale_and_its_model_keeps_their_correlation(tmp_path):
    rng = np.random.default_rng(0)
    traits = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 1200)
    answers = np.digitize(traits.repeat(5, axis=1) + 0.8 * rng.normal(size=(1200, 10)), [-1.6, -0.5, 0.4, 1.3])
    data = pd.DataFrame(answers, columns=list("abcdevwxyz"))
    cgsearch.learn(data).save(tmp_path / "result.json")
    result = cgsearch.load(tmp_path / "result.json")
    assert sorted(result.hidden) == [tuple("abcde"), tuple("vwxyz")] and not result.graph.separated("b", "y")
    assert abs(result.model.sample(5000).corr() - data.corr()).to_numpy().max() < 0.1
    assert np.isfinite(result.model.log_likelihood(data.head(3))).all()


def test_a_cause_of_a_hidden_cause_points_to_all_its_columns_unless_knowledge_forbids():
    rng = np.random.default_rng(0)
    dose = rng.uniform(-2, 2, 1000)
    hidden = np.sin(2 * dose) + dose / 2 + 0.6 * rng.normal(size=1000)
    data = pd.DataFrame({name: hidden + 0.6 * rng.normal(size=1000) for name in "abcde"}).assign(dose=dose)
    result = cgsearch.learn(data)
    assert result.hidden == [tuple("abcde")] and set(result.graph.directed) == {("dose", name) for name in "abcde"}
    assert ("dose", "a") not in cgsearch.learn(data, knowledge={"forbidden": ["dose -> a"]}).graph.directed


def driven(seed=2):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(14, 2)) @ rng.normal(size=(2, 1000)) + 0.7 * rng.uniform(-1.7, 1.7, (14, 1000))
    for cause in 0, 2, 4:
        columns[cause + 1] += np.sin(2 * columns[cause])
    return pd.DataFrame(columns.T, columns=list("abcdefghijklmn"))


def test_two_drivers_leave_the_edges_among_their_columns_whatever_the_names():
    result = cgsearch.learn(driven())
    assert len(result.hidden) == 2 and {("a", "b"), ("c", "d"), ("e", "f")} <= set(result.graph.directed)
    renamed = cgsearch.learn(-driven().set_axis(list("nmlkjihgfedcba"), axis=1))
    assert renamed.score == pytest.approx(result.score, abs=0.5)


def test_drivers_that_only_come_close_still_leave_no_false_cause():
    result = cgsearch.learn(driven(seed=1))
    assert not result.hidden and set() < set(causes(result)) <= {("a", "b"), ("c", "d"), ("e", "f")}


def test_no_driver_joins_columns_that_may_not_be_linked():
    assert ("c", "e") not in cgsearch.learn(driven(), knowledge={"forbidden": ["c -- e"]}).graph.undirected


def test_an_observed_common_cause_is_not_hidden():
    data, cause = factor(np.random.default_rng(0))
    result = cgsearch.learn(data.assign(cause=cause))
    assert not result.hidden and len(result.edges) == 5


@pytest.mark.parametrize("seed", range(3))
def test_a_dense_dag_needs_no_hidden_cause(seed):
    data, truth = cgsearch.simulate(nodes=5, arrows=2, seed=seed)
    result = cgsearch.learn(data)
    assert not result.hidden and len(set(causes(result)) & set(truth.directed)) >= 7


def test_a_cause_measured_with_noise_leaves_no_cause_between_its_effects():
    start, *noise = np.random.default_rng(0).normal(size=(5, 1000))
    true = np.tanh(2 * start) * 1.5 + noise[0] / 2
    data = {
        "start": start,
        "seen": true + 0.6 * noise[1],
        "p": true**2 / 2 + noise[2] / 2,
        "q": np.sin(true) + noise[3] / 3,
    }
    assert not [arrow for arrow in causes(cgsearch.learn(data)) if arrow[0] in "pq"]


@pytest.mark.parametrize(
    "options", [{"space": "dag"}, {"strategy": {"hidden": False}}, {"knowledge": {"required": ["a -> b"]}}], ids=str
)
def test_no_hidden_cause_stands_where_the_options_rule_it_out(options):
    result = cgsearch.learn(factor(np.random.default_rng(0), 300, "abcd")[0], **options)
    assert not any({"a", "b"} <= set(columns) for columns in result.hidden) and len(result.edges) >= 3


def test_a_checkpoint_and_a_bootstrap_give_the_same_hidden_cause(tmp_path):
    data, _ = factor(np.random.default_rng(0), 500)
    first, again = (cgsearch.learn(data, checkpoint=tmp_path, bootstrap=2, workers=1) for _ in range(2))
    assert first.hidden == [tuple("abcde")] and again.counts["replayed"] and again.edges.equals(first.edges)
    assert first.consensus == first.graph


def test_a_cause_reaches_the_columns_of_a_chain_of_hidden_causes():
    rng = np.random.default_rng(0)
    dose = rng.uniform(-2, 2, 600)
    first = np.sin(2 * dose) + dose / 2 + 0.6 * rng.normal(size=600)
    second = first + rng.normal(size=600)
    behind = dict.fromkeys("abcd", first) | dict.fromkeys("wxyz", second)
    data = pd.DataFrame({name: cause + 0.5 * rng.normal(size=600) for name, cause in behind.items()})
    result = cgsearch.learn(data.assign(dose=dose))
    assert sorted(result.hidden) == [tuple("abcd"), tuple("wxyz")]
    assert set(result.graph.directed) == {("dose", name) for name in behind}


@pytest.mark.parametrize("space", ["cg", "aadmg"])
def test_an_edge_through_a_hidden_cause_has_one_probability(space):
    data, cause = factor(np.random.default_rng(0), 400, "abcd")
    result = cgsearch.learn(data.assign(sign=cause + np.random.default_rng(1).normal(size=400) > 0), space=space)
    listed = result.edges.merge(result.probabilities, "left", ["source", "target", "kind", "lag"])
    assert result.hidden and listed.probability_x.tolist() == listed.probability_y.tolist()


def test_a_copy_of_a_column_gives_no_arrows_into_it():
    data, _ = factor(np.random.default_rng(4), 400, "abcd")
    assert not causes(cgsearch.learn(data.assign(copy=2 * data.a)))
