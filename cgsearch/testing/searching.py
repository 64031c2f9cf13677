"""Checks of spaces and strategies. Neither sees data, so a made-up score serves."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, permutations, product
from math import inf

import numpy as np

from cgsearch.execution.base import Problem, Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.named import Graph
from cgsearch.graphs.rules import Rules, mirrored
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs, ChainGraphs, Dags
from cgsearch.graphs.spaces.base import Space
from cgsearch.graphs.structure import FORWARD, LINK, NO_EDGE, Component, Family, Move, Structure
from cgsearch.models.regressors.base import Regressor
from cgsearch.models.workspace import Workspace
from cgsearch.scores.base import Score
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.strategies.base import Strategy
from cgsearch.tables.table import Table
from cgsearch.testing.faults import ConformanceError, expect

NODES = 4
GRAPHS_TRIED = 60


def check_space(space: Space) -> None:
    """Hold the space's short cuts against its definition, on all graphs of four nodes and some larger ones."""
    expect(
        NO_EDGE in space.marks and {*map(mirrored, space.marks)} == {*space.marks},
        "`marks` must hold NO_EDGE, and BACKWARD wherever it holds FORWARD.",
    )
    empty = Structure.of(NODES)
    expect(space.contains(empty), "`contains` must accept the graph without edges, since searches start from it.")
    options = [[Move(*pair, marks) for marks in space.marks] for pair in combinations(range(NODES), 2)]
    members = [graph for moves in product(*options) if space.contains(graph := empty.apply(*moves))]
    expect(
        space.count(NODES) in (None, len(members)),
        f"`count({NODES})` is {space.count(NODES)}, but `contains` accepts {len(members)} graphs.",
    )
    for graph in members[:: len(members) // GRAPHS_TRIED + 1]:
        _check_moves(space, graph)
    for graph in Domain(space, 2 * NODES).sample(5, np.random.default_rng(0)):
        _check_moves(space, graph)
    expect(all(isinstance(stage, Space) for stage in space.stages()), "`stages` must return Space objects.")


def _check_moves(space: Space, graph: Structure) -> None:
    for (a, b), marks in product(permutations(range(graph.size), 2), space.marks):
        after = graph.apply(move := Move(a, b, marks))
        member = bool(space.contains(after))
        if bool(space.admits(graph, move)) != member:
            raise ConformanceError(
                f"`admits` says {not member} of the move from [{show(graph)}] to [{show(after)}], but `contains` says"
                f" {member}. Make them agree, or delete `admits`: its default calls `contains`."
            )
        if space.hereditary and not member and not marks & ~graph.marks(a, b):
            raise ConformanceError(f"Set `hereditary = False`: [{show(graph)}] is a member but [{show(after)}] is not.")


def check_strategy(strategy: Strategy) -> None:
    """Search each built-in space, with and without knowledge."""
    rules = Rules.of(NODES, [([1, 2, 3], [0], FORWARD), ([1], [2], LINK)], [Move(3, 2, FORWARD)], max_parents=1)
    for domain in (Domain(Dags(), NODES), Domain(ChainGraphs(), NODES, rules), Domain(AcyclicMixedGraphs(), 3)):
        engine, again = _Watched(domain), _Watched(domain)
        strategy.search(engine)
        expect(engine.ranking.entries, "No graph was ranked. Pass the graphs found to `engine.scores`.")
        [start] = _Watched(domain).scores([domain.start()])
        expect(engine.ranking.entries[0].score > start, "The search never beat its start. Higher scores are better.")
        strategy.search(again)
        expect(
            again.asked == engine.asked,
            "Two searches with one seed differ. Draw from `engine.rng` alone, and keep no state between searches.",
        )
    with suppress(TimeIsUp):
        strategy.search(_Watched(domain, deadline=-inf))
        raise ConformanceError("The search ignores the time limit. Let the engine's `TimeIsUp` pass.")


class _Lottery(Score):
    """Each term has a fixed random value, and most edges gain."""

    def family(self, work: Workspace, family: Family) -> float:
        return np.random.default_rng([family.node, *family.parents]).normal(len(family.parents))

    def component(self, work: Workspace, component: Component) -> float:
        return np.random.default_rng(np.ravel(component.links)).normal(len(component.links))


class _Watched(Engine):
    """An engine that records the graphs it is asked to score, and refuses those that break the rules."""

    def __init__(self, domain: Domain, deadline: float = inf) -> None:
        problem = Problem(Table.of(np.zeros((10, domain.size))), _Lottery(), Regressor())
        super().__init__(problem, domain, Worker(problem), deadline)
        self.asked: list[Structure] = []

    def scores(self, graphs: Sequence[Structure]) -> list[float]:
        advice = "Build graphs from `engine.domain.start()` with `engine.domain.moves` or `admits`."
        domains = [self.domain, *self.domain.stages()]
        for graph in graphs:
            if not self.domain.rules.hold(graph):
                raise ConformanceError(f"The graph [{show(graph)}] breaks the user's knowledge. {advice}")
            if not any(domain.contains(graph) for domain in domains):
                raise ConformanceError(f"The graph [{show(graph)}] is not in the space. {advice}")
        self.asked += graphs
        return super().scores(graphs)


def show(graph: Structure) -> Graph:
    return Graph.from_structure(graph, [str(node) for node in range(graph.size)])
