"""Checks of regressors and scores, on a small table with a known graph."""

from collections.abc import Hashable
from math import fsum, isclose, isfinite, log
from numbers import Real

import numpy as np

from cgsearch.execution.base import Problem, Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs
from cgsearch.graphs.structure import Family, Structure
from cgsearch.models.regressors.base import Fit, Regressor
from cgsearch.models.regressors.linear import Linear
from cgsearch.models.workspace import Cache, Workspace
from cgsearch.scores.base import Score
from cgsearch.search.engine import Engine
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table
from cgsearch.testing.faults import UNTOUCHED, expect
from cgsearch.testing.searching import show

ROWS, NODES = 200, 4
TRUTH = Structure.of(NODES, [(0, 1), (1, 2)])  # and node 3 is noise
CHANCE_GAIN = 5.0  # nats that fitting noise may win by luck
NOT_REPEATABLE = "Take all randomness from the seed that you are given, and keep no state between calls."


def check_regressor(regressor: Regressor) -> None:
    table = _table()
    regressor = regressor.prepare(Workspace(table, regressor))
    if type(regressor).predict is not Regressor.predict:
        _check_predict(regressor, table.values)
    families = [Family(1, ()), Family(1, (0,)), Family(2, (0, 1)), Family(3, ()), Family(3, (0, 1))]
    fits = [*map(Workspace(table, regressor).fit, families)]
    for family, fit in zip(families, fits, strict=True):
        expect(
            np.shape(fit.errors) == (regressor.rows_scored(ROWS),) and np.isfinite([*fit.errors, fit.cost]).all(),
            "A fit must have one finite error for each row, and a finite cost.",
        )
        fresh = Workspace(table, regressor, cache=Cache(0)).fit(family)
        expect(
            np.array_equal(fresh.errors, fit.errors) and fresh.cost == fit.cost,
            f"The same regression gave two answers. {NOT_REPEATABLE}",
        )
    expect(
        _gain(fits[1], fits[0]) > 0, "The fit misses a strong linear effect. `predict` returns the predicted target."
    )
    expect(
        _gain(fits[4], fits[3]) < CHANCE_GAIN,
        'The fit gains from pure noise, so it would invent edges. Use "cross-fitted" residuals, or raise its cost.',
    )


def _check_predict(regressor: Regressor, values: Array) -> None:
    arguments = values[:150, :2], values[:150, 2], values[150:, :2]
    inputs, target, new_inputs = copies = [argument.copy() for argument in arguments]
    predicted = regressor.predict(inputs, target, new_inputs, 0)
    expect(np.shape(predicted) == (len(new_inputs),), "`predict` must return a vector with a value for each new row.")
    expect(all(map(np.array_equal, arguments, copies)), UNTOUCHED)


def _gain(fit: Fit, base: Fit) -> float:
    return len(fit.errors) * log(base.errors.std() / max(fit.errors.std(), 1e-12)) - fit.cost


def check_score(score: Score) -> None:
    table = _table()
    score.check(table)
    table = table.take(slice(score.rows_used(table)))
    domain, rng = Domain(AcyclicMixedGraphs(), NODES), np.random.default_rng(0)
    problem = Problem(table, score, Linear())
    engine = Engine(problem, domain, Worker(problem))

    def afresh(graph: Structure) -> float:
        values = []
        for term in score.terms(graph, range(NODES)):
            expect(_is_plain(term), f"A term must be a nested tuple of integers and strings, not {term!r}.")
            values.append(value := score.value(Workspace(table, problem.regressor), term))
            expect(isinstance(value, Real) and isfinite(value), f"The term {term} is {value!r}, not a finite number.")
        return fsum(values)

    expect(afresh(TRUTH) == afresh(TRUTH), f"The same graph got two scores. {NOT_REPEATABLE}")
    expect(afresh(TRUTH) > afresh(domain.start()), "The true graph loses to the empty one. Higher must be better.")
    graph, before = TRUTH, afresh(TRUTH)
    for _ in range(25):
        moves = list(domain.moves(graph))
        moved = graph.apply(move := moves[rng.integers(len(moves))])
        after = afresh(moved)
        expect(
            _close(engine.scores([moved])[0], after),
            f"The cached score of [{show(moved)}] differs from a fresh one. A term's value, and that of a function"
            " marked @cached, must depend on its arguments alone.",
        )
        expect(
            _close(before + engine.gains([(graph, [move])])[0], after),
            f"The gain from [{show(graph)}] to [{show(moved)}] is not the difference of their scores."
            " `terms(graph, nodes)` must give every term that depends on the edges of those nodes, each once.",
        )
        graph, before = moved, after


def _table() -> Table:
    values = np.random.default_rng(0).uniform(-1, 1, (ROWS, NODES))
    for cause, effect in TRUTH.arrows:
        values[:, effect] += 1.5 * values[:, cause]
    values.setflags(write=False)
    return Table.of(values)


def _is_plain(term: Hashable) -> bool:
    return all(map(_is_plain, term)) if isinstance(term, tuple) else isinstance(term, int | str | None)


def _close(first: float, second: float) -> bool:
    return isclose(first, second, rel_tol=1e-9, abs_tol=1e-7)
