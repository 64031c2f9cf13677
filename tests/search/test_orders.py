"""The sketch against plain formulas, and the searches that cross plateaus against known truths."""

from itertools import count

import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.graphs.structure import Family
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import Workspace
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.sketches import toggle_gains
from cgsearch.studies.metrics import compare
from cgsearch.tables import prepare

ARROWS = [("r", "h"), *(("h", child) for child in "abcd"), ("a", "x"), ("b", "x"), ("b", "y"), ("c", "y")]


def categories(seed, rows=3000):
    rng, columns = np.random.default_rng(seed), {}
    for node in "rhabcdxy":
        total = sum(columns[cause] for cause, effect in ARROWS if effect == node)
        columns[node] = np.where(rng.random(rows) < 0.6, np.minimum(total, 3), rng.integers(0, 3, rows))
        columns[node] = rng.integers(0, 3, rows) if node == "r" else columns[node]
    return pd.DataFrame({node: np.array(list("pqst"))[codes] for node, codes in columns.items()})


def workspace(data):
    return Workspace(prepare(data).table, SparseGp())


def test_the_sketch_of_categories_is_the_score_of_their_tables():
    work, score = workspace(categories(0)), Evidence(penalty=0, least_gain=0)
    changed = [score.family(work, Family(0, tuple(sorted({3} ^ {other})))) for other in range(1, 8)]
    assert toggle_gains(work, Family(0, (3,)))[1:] == pytest.approx(
        np.array(changed) - score.family(work, Family(0, (3,)))
    )


def test_the_sketch_of_lines_is_least_squares_and_curves_have_none():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 4)) @ rng.normal(size=(4, 4))
    work = workspace(values)

    def nats(parents):
        design = np.column_stack([np.ones(500), work.table.values[:, parents]])
        return -250 * np.log(np.linalg.lstsq(design, work.table.column(0))[1][0]) - 4.857 * len(parents)

    expected = np.array([nats([2]), nats([1]), nats([1, 2, 3])]) - nats([1, 2])
    assert toggle_gains(work, Family(0, (1, 2)))[1:] == pytest.approx(expected, rel=0.01, abs=0.05)
    values[:, 0] += values[:, 1] ** 2
    assert toggle_gains(workspace(values), Family(0, ())) is None


@pytest.mark.parametrize("seed", range(2))
def test_the_class_of_a_network_of_categories_is_found(seed):
    data = categories(seed)
    assert compare(cgsearch.learn(data).graph, cgsearch.Graph(list(data), ARROWS, ()))["class_shd"] == 0


def test_a_sketch_leaves_knowledge_in_force():
    knowledge = {"required": ["x -> r"], "forbidden": ["a -> x"], "max_parents": 1}
    arrows = cgsearch.learn(categories(0), knowledge=knowledge).graph.directed
    assert ("x", "r") in arrows
    assert ("a", "x") not in arrows
    assert len({effect for _, effect in arrows}) == len(arrows)


@pytest.mark.parametrize("space", ["dag", "cg", "aadmg"])
def test_chains_find_the_graph_that_an_exhaustive_search_does(space):
    data, _ = cgsearch.simulate(nodes=3, rows=300, space=space, seed=1)
    found = cgsearch.learn(data, space, {"name": "mcmc", "steps": 300})
    assert found.graph == cgsearch.learn(data, space, "exhaustive").graph


def test_a_search_that_runs_out_of_time_still_weighs_its_edges(monkeypatch):
    ticks = count()
    for module in ("learning", "search.engine", "search.stopping"):
        monkeypatch.setattr(f"cgsearch.{module}.monotonic", lambda: next(ticks))
    data, _ = cgsearch.simulate(nodes=3, arrows=0.7, rows=300, space="dag", seed=1)
    result = cgsearch.learn(data, strategy={"name": "mcmc", "steps": 10**12}, time_limit=500)
    assert not result.finished
    assert len(result.record.edges) == 2
    assert all(edge.evidence > 0 and not edge.decided for edge in result.record.edges)
