"""The calls that most users need."""

from contextlib import ExitStack
from math import fsum, inf
from time import monotonic
from typing import Any

from threadpoolctl import threadpool_limits

from cgsearch.errors import UserError, unknown
from cgsearch.execution import ray_session
from cgsearch.execution.base import Problem, Worker
from cgsearch.graphs.named import Graph
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs
from cgsearch.graphs.structure import Structure
from cgsearch.inference.fitting import fit_model, for_mechanisms
from cgsearch.inference.lags import with_best_past
from cgsearch.models.causal_model import CausalModel
from cgsearch.pipeline.planning import announce, plan_search, pose
from cgsearch.pipeline.searching import search
from cgsearch.result import Result
from cgsearch.settings import Settings
from cgsearch.tables import Prepared, prepare


def learn(
    data: Any,
    space: Any = None,
    strategy: Any = None,
    score: Any = None,
    regressor: Any = None,
    knowledge: Any = None,
    seed: int = 0,
    **options: Any,
) -> Result:
    """Learn a causal graph from a DataFrame, a 2-D array or the path of a file.

    Each part is a name, a mapping of name and settings, or an object. Without a `preset`, the defaults are "cg",
    "hill-climb", "evidence" and "sparse-gp". `knowledge` is a file or a mapping. `Settings` has the other options,
    such as `preset`, `columns` and `bootstrap`. Raises `UserError` for a mistake in the data or the options.
    """
    settings = Settings.of(
        space=space, strategy=strategy, score=score, regressor=regressor, knowledge=knowledge, seed=seed, **options
    )
    deadline = monotonic() + (settings.time_limit or inf)
    with threadpool_limits(1), ExitStack() as stack:  # a sum split over threads rounds differently
        plan = plan_search(data, settings, deadline)
        stack.enter_context(ray_session(settings.ray, settings.workers))
        return search(plan, settings, deadline)


def evaluate(data: Any, graph: Graph | str, **options: Any) -> float:
    """The score of one graph, computed afresh. Higher is better.

    A column that the graph does not name counts as a node without edges. The options are those of `learn`; those
    that steer a search, the space and knowledge among them, have no effect.
    """
    with threadpool_limits(1):
        _, problem, structure = pose_graph(data, graph, Settings.of(**options))
        terms = list(problem.score.terms(structure, range(structure.size)))
        return fsum(Worker(problem).run("value", problem.table.rows, terms))


def fit(data: Any, graph: Graph | str, **options: Any) -> CausalModel:
    """The model of a graph of your own, fitted to the data. The arguments are as for `evaluate`."""
    with threadpool_limits(1):
        prepared, problem, structure = pose_graph(data, graph, Settings.of(**options))
        return fit_model(for_mechanisms(Worker(problem).workspace(problem.table.rows)), structure, prepared)


def pose_graph(data: Any, graph: Graph | str, settings: Settings) -> tuple[Prepared, Problem, Structure]:
    graph = Graph.parse(graph) if isinstance(graph, str) else graph
    if not isinstance(graph, Graph):
        raise UserError(f"The graph must be a Graph or text such as 'a -> b', not a {type(graph).__name__}.")
    prepared = prepare(data, **settings.table_options())
    structure = _on_columns(graph, prepared)
    problem = pose(prepared.table, settings)
    return announce(prepared, problem), problem, with_best_past(problem, structure)


def _on_columns(graph: Graph, prepared: Prepared) -> Structure:
    joined = {node for edge in graph.directed + graph.undirected for node in edge}
    kinds = prepared.kinds | prepared.left_out
    for node in graph.nodes:
        if node not in kinds:
            raise unknown("column", node, kinds)
        if node in joined and node not in prepared.table.names:
            raise UserError(f"The graph has an edge at {node!r}, but that column was left out: {kinds[node]}.")
    structure = graph.to_structure(prepared.table.names)
    if not AcyclicMixedGraphs().contains(structure):
        raise UserError("The graph has a directed cycle, which no model allows.")
    return structure
