from itertools import product

import numpy as np
import pytest

import cgsearch
from cgsearch.execution.base import Worker
from cgsearch.pipeline.planning import plan_search
from cgsearch.search.engine import Engine

SPACES = ["dag", "cg", "aadmg"]
STRATEGIES = [{"name": "hill-climb", "restarts": 0}, {"name": "random", "draws": 20}, {"name": "exhaustive"}]
SCORES = ["evidence", "hsic", "dhsic", "gaussian-bic", "entropy"]
REGRESSORS = [
    {"name": "sparse-gp"},
    {"name": "gp", "width": 0.5},
    {"name": "linear"},
    {"name": "random-forest", "trees": 1, "folds": 2},
]


def label(part):
    return part if isinstance(part, str) else part["name"]


def table(rows, columns):
    values = np.random.default_rng(0).uniform(-1, 1, (rows, columns))
    for column in range(1, columns):
        values[:, column] += 3 * np.tanh(values[:, column - 1])
    return values


@pytest.mark.parametrize(("score", "regressor"), list(product(SCORES, REGRESSORS)), ids=label)
def test_every_combination_runs_and_agrees_with_a_fresh_evaluation(score, regressor):
    data, fresh = table(50, 3), {}
    for space in SPACES:
        best = {}
        for strategy in STRATEGIES:
            result = cgsearch.learn(data, space=space, strategy=strategy, score=score, regressor=regressor, workers=1)
            if result.graph not in fresh:
                fresh[result.graph] = cgsearch.evaluate(data, result.graph, score=score, regressor=regressor)
            assert result.finished and result.score == pytest.approx(fresh[result.graph], rel=1e-9)
            best[label(strategy)] = result.score
        assert best["exhaustive"] >= max(best.values()) - 1e-6


@pytest.mark.parametrize("score", SCORES)
def test_the_gains_along_a_random_walk_add_up_to_a_fresh_evaluation(score):
    data, rng = table(60, 5), np.random.default_rng(0)
    plan = plan_search(data, cgsearch.Settings.of(space="aadmg", score=score))
    engine = Engine(plan.problem, plan.domain, Worker(plan.problem))
    graph = plan.domain.start()
    [total] = engine.scores([graph])
    for _ in range(3):
        for _ in range(8):
            moves = list(plan.domain.moves(graph))
            move = moves[rng.integers(len(moves))]
            total += engine.gains([(graph, [move])])[0]
            graph = graph.apply(move)
        named = cgsearch.Graph.from_structure(graph, plan.problem.table.names)
        assert total == pytest.approx(cgsearch.evaluate(data, named, score=score), rel=1e-9)


def test_hill_climbing_ends_when_gains_do_not_add_up():
    class OneEdge(cgsearch.Score):
        """Any one edge gains, and any two lose, however far apart."""

        def terms(self, graph, nodes):
            return [graph.edge_count]

        def value(self, work, term):
            return -(abs(term - 1.0) ** 2)

    result = cgsearch.learn(table(50, 4), space="dag", score=OneEdge(), time_limit=10)
    assert result.finished and result.score == 0
