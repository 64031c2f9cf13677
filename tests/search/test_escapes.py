"""Kicks, projection and incremental gains, against their definitions."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from cgsearch.execution.base import Problem, Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs, ChainGraphs, Dags
from cgsearch.graphs.structure import BACKWARD, FORWARD, Move, Structure
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.simulation import simulate
from cgsearch.scores.evidence import Evidence
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.stopping import run_strategy
from cgsearch.search.strategies.hill_climb import HillClimb
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.projection import project
from cgsearch.tables.table import Table

SIZE = 5
SPACES = st.sampled_from([Dags(), ChainGraphs(), AcyclicMixedGraphs()])
SEEDS = st.integers(0, 10_000)


def new_engine(space, /, **settings):
    data, _ = simulate(**{"nodes": SIZE, "rows": 150, "space": "aadmg", "seed": 0, **settings})
    problem = Problem(Table.of(data.to_numpy()), Evidence(), SparseGp())
    return Engine(problem, Domain(space, problem.table.size), Worker(problem))


engine_for = cache(new_engine)


@cache
def members(space):
    return list(Domain(space, SIZE).sample(200, np.random.default_rng(0)))


def draw(space, seed):
    return members(space)[seed % 200]


def colliders(graph):
    pairs = ((a, b, child) for child in range(SIZE) for a, b in combinations(graph.parents[child], 2))
    return {(a, b, child) for a, b, child in pairs if not graph.marks(a, b)}


@given(SPACES, SEEDS)
def test_a_kick_changes_its_pair_and_stays_in_the_space(space, seed):
    graph, domain = draw(space, seed), Domain(space, SIZE)
    for a, b in graph.pairs:
        kicked = [graph.apply(*kick) for kick in kicks(domain, graph) if kick[0][:2] == (a, b)]
        assert kicked
        assert all(domain.contains(other) and other.marks(a, b) != graph.marks(a, b) for other in kicked)


@given(SEEDS)
def test_an_arrow_that_an_equivalent_dag_reverses_has_a_kick_to_such_a_dag(seed):
    graph, domain = draw(Dags(), seed), Domain(Dags(), SIZE)
    orders = (np.random.default_rng([seed, k]).permutation(SIZE) for k in range(60))
    rivals = [
        graph.apply(*(Move(a, b, FORWARD if at[a] < at[b] else BACKWARD) for a, b in graph.pairs)) for at in orders
    ]
    equivalent = [rival for rival in rivals if colliders(rival) == colliders(graph)]
    for pair in graph.pairs:
        if any(rival.marks(*pair) != graph.marks(*pair) for rival in equivalent):
            kicked = [graph.apply(*kick) for kick in kicks(domain, graph) if kick[0].marks and kick[0][:2] == pair]
            assert colliders(graph) in map(colliders, kicked)


@given(SEEDS)
def test_a_gain_equals_the_change_in_the_whole_score(seed):
    """Also where a move changes which nodes of some other component descend from which."""
    engine = engine_for(AcyclicMixedGraphs())
    rng = np.random.default_rng(seed)
    full = draw(AcyclicMixedGraphs(), seed)
    graph = Structure.of(SIZE, full.arrows, [link for link in full.links if rng.random() < 0.3])
    moves = list(engine.domain.moves(graph))[seed % 4 :: 4]
    before, *after = engine.scores([graph, *map(graph.apply, moves)])
    assert engine.gains([(graph, [move]) for move in moves]) == pytest.approx(np.array(after) - before, abs=1e-8)


def test_a_move_between_two_linked_nodes_touches_their_component():
    graph = Structure.of(5, arrows=[(0, 1), (2, 3)], links=[(0, 3)])
    assert graph.touched([Move(1, 2, FORWARD)]) == {0, 1, 2, 3}
    assert graph.touched([Move(1, 4, FORWARD)]) == {1, 4}


@given(SEEDS)
def test_projection_gives_a_member_and_joins_no_new_pair(seed):
    engine, graph = engine_for(ChainGraphs()), draw(Dags(), seed).apply(Move(0, 1, 4), Move(2, 3, 4))
    member = project(engine, engine.domain, graph)
    assert engine.domain.contains(member)
    assert set(member.pairs) <= set(graph.pairs)


@pytest.mark.parametrize("seed", range(4))
def test_the_climb_reaches_the_best_of_all_chain_graphs(seed):
    engine = new_engine(ChainGraphs(), nodes=4, space="cg", rows=300, seed=seed)
    HillClimb().search(engine)
    reached = engine.ranking.entries[0].score
    assert reached == pytest.approx(max(engine.scores(list(engine.domain.enumerate()))))


def test_a_search_stopped_on_its_sample_keeps_what_it_found():
    engine = new_engine(ChainGraphs(), space="cg", rows=5000)

    def stop_early(running):
        if running.rows < 5000 and running.tried > 100:
            raise TimeIsUp

    engine._on_batch = stop_early
    assert not run_strategy(HillClimb(), engine)
    assert engine.ranking.entries[0].graph.edge_count >= 2
