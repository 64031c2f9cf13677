"""The packages in plugins/, which `make test` installs."""

import ast
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import cgsearch
from cgsearch import Domain, Graph
from cgsearch.registry import resolve

pytestmark = pytest.mark.skipif(not find_spec("cgsearch_tabu"), reason="the packages in plugins/ are not installed")

ALL_FOUR = {"space": "polytree", "strategy": "tabu", "score": "dcor", "regressor": {"name": "lightgbm", "folds": 2}}


@pytest.fixture
def fork():
    a, first, second = np.random.default_rng(0).uniform(-1, 1, (3, 300))
    return pd.DataFrame({"a": a, "b": np.abs(a) + first / 4, "c": np.cos(3 * a) + second / 2})


def test_they_use_public_names_alone(pytestconfig):
    sources = list(pytestconfig.rootpath.glob("plugins/*/*.py"))
    assert len(sources) == 4
    for node in (node for source in sources for node in ast.walk(ast.parse(source.read_text()))):
        if isinstance(node, ast.ImportFrom):
            assert not node.module.startswith("cgsearch")
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            assert getattr(node.value, "id", "") != "cgsearch" or node.attr in cgsearch.__all__


def test_together_they_find_a_known_graph(fork):
    assert cgsearch.learn(fork, **ALL_FOUR).graph == Graph.parse("b <- a -> c")


def test_polytrees_have_the_known_counts():
    """The sum over forests of 2 to the number of edges."""
    counts = [len(list(Domain(resolve("space", "polytree"), size).enumerate())) for size in (3, 4)]
    assert counts == [1 + 3 * 2 + 3 * 4, 1 + 6 * 2 + 15 * 4 + 16 * 8]


def test_distance_covariance_equals_its_three_sums():
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    y, score = x**2 + noise, resolve("score", "dcor")
    a, b = (cdist(values[:, None], values[:, None]) for values in (x, y))
    covariance = (a * b).mean() + a.mean() * b.mean() - 2 * (a.mean(axis=0) * b.mean(axis=0)).mean()
    expected = 40 * covariance / (a.mean() * b.mean())
    assert score.dependence(score.features(x), score.features(y)) == pytest.approx(expected)


def test_tabu_crosses_a_valley_that_stops_a_greedy_climb():
    class BothOrNone(cgsearch.Score):
        def family(self, work, family):
            return 10.0 if family == (2, (0, 1)) else -len(family.parents)

    data = np.random.default_rng(0).normal(size=(50, 3))
    greedy, tabu = (
        cgsearch.learn(data, space="dag", score=BothOrNone(), strategy=strategy).score
        for strategy in ({"escapes": False}, "tabu")
    )
    assert (greedy, tabu) == (0, 10)
