from time import monotonic

import numpy as np
import pandas as pd
from hypothesis import given, strategies as st

import cgsearch
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import FORWARD, Move, Structure
from cgsearch.inference.bootstrap import add_bootstrap, summarise
from cgsearch.pipeline.planning import plan_search
from cgsearch.registry import resolve
from cgsearch.settings import Settings
from cgsearch.tables.table import Table

a, b, noise = np.random.default_rng(0).normal(size=(3, 300))
DATA = pd.DataFrame({"a": a, "b": a**2 + b / 2, "noise": noise})


def named(names):
    return Table(tuple(names), np.empty((0, len(names))), ((),) * len(names))


def test_presence_and_direction_are_counted_apart():
    graphs = [Structure.of(2, [(0, 1)])] * 2 + [
        Structure.of(2, [(1, 0)]),
        Structure.of(2, [], [(0, 1)]),
        Structure.of(2),
    ]
    [pair] = summarise(graphs, Domain(resolve("space", "cg"), 2), named("ab"), 10).pairs
    assert (pair.presence, pair.forward, pair.backward, pair.undirected) == (0.8, 0.5, 0.25, 0.25)


def test_majorities_that_form_a_cycle_are_broken():
    cycle = [(0, 1), (1, 2), (2, 0)]
    graphs = [Structure.of(3, cycle[:gap] + cycle[gap + 1 :]) for gap in (0, 1, 2, 2)]
    consensus = summarise(graphs, Domain(resolve("space", "dag"), 3), named("abc"), 10).consensus
    assert [(edge.source, edge.target) for edge in consensus] == [("a", "b"), ("b", "c")]


@given(st.sampled_from(["dag", "cg", "aadmg"]), st.integers(0, 1000))
def test_the_consensus_belongs_to_the_domain(space, seed):
    domain = Domain(resolve("space", space), 6, Rules.of(6, required=[Move(0, 1, FORWARD)], max_parents=2))
    edges = summarise(list(domain.sample(3, np.random.default_rng(seed))), domain, named("012345"), 10).consensus
    arrows, links = ([(e.source, e.target) for e in edges if e.kind == kind] for kind in ("directed", "undirected"))
    assert domain.contains(cgsearch.Graph("012345", arrows, links).to_structure("012345"))


def test_resamples_find_the_edge_alone_on_any_number_of_workers():
    one, two = (cgsearch.learn(DATA, bootstrap=6, workers=workers) for workers in (1, 2))
    assert one.bootstrap == two.bootstrap
    assert one.consensus == cgsearch.Graph.parse("a -> b; noise")
    assert one.edges[["found", "same_way"]].to_numpy().tolist() == [[1, 1]]
    assert (one.bootstrap.resamples, one.bootstrap.rows, one.finished) == (6, 190, True)


def test_a_deadline_keeps_the_result_and_marks_it():
    plan, result = plan_search(DATA, Settings.of()), cgsearch.learn(DATA)
    late = add_bootstrap(result.record, plan.problem, plan.domain, plan.strategy, 5, 1, deadline=monotonic() - 1)
    assert (late.finished, late.bootstrap, late.edges) == (False, None, result.record.edges)
