"""A graph that the user gives, checked against the table and put on its columns."""

from typing import Any

from cgsearch.errors import UserError, unknown
from cgsearch.execution.base import Problem
from cgsearch.graphs.named import Graph
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs
from cgsearch.graphs.structure import Structure
from cgsearch.pipeline.past import with_best_past
from cgsearch.pipeline.planning import announce, pose
from cgsearch.settings import Settings
from cgsearch.tables import Prepared, prepare


def pose_graph(data: Any, graph: Graph | str, settings: Settings) -> tuple[Prepared, Problem, Structure]:
    """What `plan_search` is to a search: the table, the problem, and the graph on numbered nodes."""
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
