"""What is called decided, where the model holds and where it does not."""

import numpy as np
import pandas as pd
import pytest

import cgsearch
from cgsearch.execution.base import Problem, Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.spaces.acyclic import Dags
from cgsearch.graphs.structure import Structure
from cgsearch.inference.edges.weighing import weigh_edges
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.scores.base import Score
from cgsearch.search.engine import Engine
from cgsearch.tables.table import Table

A, B, C = range(3)


class Listed(Score):
    """The families listed have these terms and misfits. Any other with parents loses 100."""

    terms_of: dict
    misfits: dict

    def family(self, work, family):
        return self.terms_of.get(family, -100 * bool(family.parents))

    def misfit(self, work, family):
        return self.misfits.get(family, 0)


def weighed(arrows, terms, misfits=None):
    problem = Problem(Table.of(np.zeros((9, 3))), Listed(terms_of=terms, misfits=misfits or {}), SparseGp())
    engine = Engine(problem, Domain(Dags(), 3), Worker(problem))
    edges, _ = weigh_edges(engine, Structure.of(3, arrows), problem.table, [], {}, [])
    return {(int(edge.source), int(edge.target)): (edge.direction_evidence, edge.decided) for edge in edges}


def test_a_rival_must_fall_behind_by_the_margin_and_the_misfit():
    terms = {(B, (A,)): 1000, (A, (B,)): 980}
    assert weighed([(A, B)], terms, {(B, (A,)): 11}) == {(A, B): (20, True)}
    assert weighed([(A, B)], terms, {(B, (A,)): 13}) == {(A, B): (20, False)}


def test_an_arrow_that_gains_less_than_the_misfit_may_be_absent():
    terms = {(B, (A,)): 20, (A, (B,)): -1000}
    assert [weighed([(A, B)], terms, {(B, (A,)): misfit})[A, B][1] for misfit in (11, 13)] == [True, False]


def test_an_arrow_that_a_close_rival_does_without_is_undecided():
    """B needs C as a parent only while A is one too."""
    terms = {(B, (A, C)): 100, (B, (A,)): 50, (B, (C,)): -5, (A, (B,)): 98}
    assert weighed([(A, B), (C, B)], terms) == {(A, B): (2, False), (C, B): (150, False)}


def test_an_arrow_is_undecided_if_another_parent_would_do_as_well():
    terms = {(B, (A,)): 900, (C, (B,)): 100, (C, (A,)): 97, (C, (A, B)): 90}
    assert [decided for _, decided in weighed([(A, B), (B, C)], terms).values()] == [True, False]


def test_a_rival_is_followed_up_beyond_the_pair():
    """Once B is above A, it may be a parent of C, which a repair of the pair alone would not try."""
    terms = {(A, (C,)): 300, (B, (A,)): 100, (A, (B, C)): 380, (C, (B,)): 18}
    assert weighed([(C, A), (A, B)], terms)[A, B] == (2, False)


def test_distorted_columns_give_few_wrong_decided_arrows():
    """Each column is seen through a curve of its own, so that its noise no longer adds."""
    curves = [np.tanh, lambda x: np.exp(0.6 * x), lambda x: x + 0.3 * x**3, lambda x: np.logaddexp(0, 2 * x)]
    right = []
    for seed in range(1000, 1004):
        data, truth = cgsearch.simulate(nodes=8, arrows=1.5, mechanism="mixed", noise="mixed", seed=seed)
        data = ((data - data.mean()) / data.std()).clip(-4, 4)
        edges = cgsearch.learn(pd.DataFrame({name: curves[k % 4](data[name]) for k, name in enumerate(data)})).edges
        claims = edges[edges.decided & (edges.kind == "directed")]
        right += [arrow in truth.directed for arrow in zip(claims.source, claims.target, strict=True)]
    assert len(right) >= 20 and np.mean(right) >= 0.95


def test_few_decided_arrows_on_real_tables_run_against_common_sense(public_data):
    """The causes and effects are model-labelled."""
    tables = {
        "abalone/abalone.mixed.maximum.3.txt": ("Sex Rings", "Length Diam Height Whole Shucked Viscera Shell"),
        "airfoil-self-noise/airfoil-self-noise.continuous.txt": ("Attack Chord Velocity", "Displacement Pressure"),
        "boston-housing/boston-housing.continuous.txt": ("RM RAD DIS CHAS", "MEDV CRIM NOX"),
    }
    right = wrong = 0
    for file, kinds in tables.items():
        causes, effects = map(str.split, kinds)
        decided = cgsearch.learn(public_data / "cmu" / file).edges.query("decided and kind == 'directed'")
        right += (decided.source.isin(causes) & decided.target.isin(effects)).sum()
        wrong += (decided.source.isin(effects) & decided.target.isin(causes)).sum()
    assert right >= 3 and wrong <= 1


def test_the_ways_of_joining_a_pair_share_one_probability():
    terms = {(B, (A,)): 100, (A, (B,)): 92}
    problem = Problem(Table.of(np.zeros((9, 3))), Listed(terms_of=terms, misfits={}), SparseGp())
    engine = Engine(problem, Domain(Dags(), 3), Worker(problem))
    [edge], ways = weigh_edges(engine, Structure.of(3, [(A, B)]), problem.table, [], {}, [])
    odds = np.array([1, 1 / 9, 1 / (1 + 2 * 100 / 8) ** 2])  # as it is, reversed, and absent
    assert edge.probability == pytest.approx(1 / odds.sum()) and edge.reason == "1 -> 0 fits nearly as well"
    assert ways.probability(cgsearch.Move(B, A, cgsearch.FORWARD)) == pytest.approx(odds[1] / odds.sum())


def test_each_direction_names_its_grounds():
    a, b, c, u, v, w = np.random.default_rng(0).normal(size=(6, 2000))
    data = {"a": a, "b": b, "sum": a + b + u, "c": c, "wave": np.sin(2 * c) + v / 3}
    data |= {"early": w, "late": w + np.random.default_rng(1).normal(size=2000)}
    knowledge = {"forbidden": ["late -> early", "early -- late"]}
    edges = cgsearch.learn(data, knowledge=knowledge).edges.set_index("source")
    assert edges.grounds.to_dict() == {"a": "collider", "b": "collider", "c": "shape", "early": "knowledge"}


def test_a_faint_dependence_is_listed_and_a_score_that_is_no_likelihood_gives_no_probabilities():
    a, noise, c = np.random.default_rng(0).normal(size=(3, 30_000))
    result = cgsearch.learn({"a": a, "b": 0.07 * a + noise, "c": c})
    assert result.edges.empty and [(each.source, each.target) for each in result.record.faint] == [("a", "b")]
    tested = cgsearch.learn({"a": a[:300], "b": a[:300] ** 2 + noise[:300] / 3}, score="hsic")
    assert tested.probabilities.empty and tested.edges.probability.isna().all() and len(tested.edges) == 1
