"""From a search that has ended to a result."""

import logging
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, get_args

from cgsearch.execution.base import Worker
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import FORWARD, LINK, Structure
from cgsearch.inference.check import check_model
from cgsearch.inference.edges import KINDS, WeighedEdge, weigh_edges
from cgsearch.inference.fitting import fit_model, for_mechanisms
from cgsearch.inference.record import BareEdge, Edge, NodeFit, RankedGraph, Reading, Record
from cgsearch.models.causal_model import CausalModel
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.tables import Prepared

LIBRARIES = ("cgsearch", "numpy", "scipy")
UNSTORABLE = "This regressor's fit cannot be saved, so a saved result will hold no model."


def conclude(
    engine: Engine, worker: Worker, prepared: Prepared, settings: Mapping[str, Any], finished: bool = True
) -> tuple[Record, CausalModel | None]:
    """Weigh the edges of the best graph, fit and check its model, and name it all. The engine's executor must be open.

    The best graph of an unfinished search may be far from any optimum, so none of its edges is weighed or decided.
    """
    problem, names = worker.problem, worker.problem.table.names
    ranking, trace, counts = list(engine.ranking.entries), list(engine.trace), engine.counts()  # of the search alone
    graph, score = ranking[0]
    weighed = [WeighedEdge(a, b, KINDS[mark], None, None, False) for a, b, mark in graph.edges]
    model, check, fits = None, None, list[NodeFit]()
    if finished:
        try:
            weighed = weigh_edges(engine, graph)
            work = for_mechanisms(worker.workspace(problem.table.rows))
            model = fit_model(work, graph, prepared)
            check, fits = check_model(work, graph, model.equations)
        except (TimeIsUp, KeyboardInterrupt):
            finished = False
    stored, notices = model and model.to_data(), prepared.notices
    if model and not stored:
        logging.getLogger(__name__).warning(UNSTORABLE)
        notices = [*notices, UNSTORABLE]
    edges = [_named(edge, names, engine.domain.rules, prepared.determined) for edge in weighed]
    record = Record(
        nodes=list(prepared.nodes),
        score=score,
        edges=sorted(edges, key=_solid_first),
        ranking=[RankedGraph(score=entry.score, edges=bare_edges(entry.graph, names)) for entry in ranking],
        finished=finished,
        settings=dict(settings),
        seed=problem.seed,
        versions={"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
        rows=problem.table.rows,
        column_types=prepared.kinds,
        notices=notices,
        counts=dict(sorted(counts.items())),
        trace=trace,
        check=check,
        fits=fits,
        model=stored,
    )
    return record, model


def bare_edges(graph: Structure, names: Sequence[str]) -> list[BareEdge]:
    return [BareEdge(source=names[a], target=names[b], kind=KINDS[mark]) for a, b, mark in graph.edges]


def _named(edge: WeighedEdge, names: Sequence[str], rules: Rules, determined: Sequence[Sequence[str]]) -> Edge:
    """An exact relation fits equally well every way round, so no edge within one is decided."""
    source, target = names[edge.source], names[edge.target]
    required = rules.required.get((edge.source, edge.target), 0)
    return Edge(
        source=source,
        target=target,
        kind=edge.kind,
        evidence=edge.evidence,
        direction_evidence=edge.direction_evidence,
        decided=edge.decided and not any(source in group and target in group for group in determined),
        supplied=bool(required & (FORWARD if edge.kind == "directed" else LINK)),
    )


def _solid_first(edge: Edge) -> tuple[int, float]:
    return get_args(Reading).index(edge.reading), -round(edge.evidence or 0, 6)
