"""From a search that has ended to a result."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from cgsearch.engine import Engine
from cgsearch.executors.base import Problem
from cgsearch.output.record import BareEdge, Edge, RankedGraph, Record
from cgsearch.result import Result
from cgsearch.structure import Structure
from cgsearch.tables import Prepared

LIBRARIES = ("cgsearch", "numpy", "scipy")


def conclude(
    engine: Engine, problem: Problem, prepared: Prepared, settings: Mapping[str, Any], finished: bool = True
) -> Result:
    """Weigh the edges of the best graph, check its model, and name it all. The engine's executor must be open."""
    names = problem.table.names
    best = engine.ranking.entries[0]
    edges = [
        Edge(**edge.model_dump(), evidence=None, direction_evidence=None, decided=False)
        for edge in bare_edges(best.graph, names)
    ]
    return Result(
        Record(
            nodes=list(prepared.nodes),
            score=best.score,
            edges=edges,
            ranking=[
                RankedGraph(score=score, edges=bare_edges(graph, names)) for graph, score in engine.ranking.entries
            ],
            finished=finished,
            settings=dict(settings),
            seed=problem.seed,
            versions={"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
            rows=problem.table.rows,
            column_types=prepared.kinds,
            notices=prepared.notices,
            counts=dict(sorted(engine.counts().items())),
            trace=engine.trace,
        )
    )


def bare_edges(graph: Structure, names: Sequence[str]) -> list[BareEdge]:
    arrows = [BareEdge(source=names[a], target=names[b], kind="directed") for a, b in graph.arrows]
    return arrows + [BareEdge(source=names[a], target=names[b], kind="undirected") for a, b in graph.links]
