"""From a search that has ended to a result."""

import logging
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from math import inf
from typing import Any, get_args

from cgsearch.execution.base import Worker
from cgsearch.graphs.structure import Structure
from cgsearch.inference.check.model import check_model
from cgsearch.inference.curves import with_sizes
from cgsearch.inference.edges.doubts import doubts
from cgsearch.inference.edges.faint import faint_dependences
from cgsearch.inference.edges.weighing import bare, possibilities, unweighed, weigh_edges
from cgsearch.inference.fitting import fit_model, for_mechanisms, with_draws
from cgsearch.inference.lags import with_lags
from cgsearch.inference.record import BareEdge, Edge, Faint, NodeFit, Possibility, RankedGraph, Reading, Record
from cgsearch.inference.shifts import Shifts, find_shifts, named_shifts
from cgsearch.models.causal_model import CausalModel
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.proposals import Proposal
from cgsearch.search.strategies.rivals import edge_evidence
from cgsearch.search.widening import HiddenCause
from cgsearch.tables import Prepared
from cgsearch.tables.table import Table

LIBRARIES = ("cgsearch", "numpy", "scipy")
UNSTORABLE = "This regressor's fit cannot be saved, so a saved result will hold no model."


def conclude(
    engine: Engine,
    worker: Worker,
    prepared: Prepared,
    settings: Mapping[str, Any],
    finished: bool,
    hidden: Sequence[HiddenCause],
    proposals: Sequence[Proposal],
) -> tuple[Record, CausalModel | None]:
    """Weigh the edges of the best graph, fit and check its model, and name it all. The engine's executor must be open.

    The best graph of an unfinished search may be far from any optimum, so its edges get their evidence at most.
    """
    problem, names = worker.problem, worker.problem.table.names
    ranking, trace, counts = list(engine.ranking.entries), list(engine.trace), engine.counts()  # of the search alone
    graph, score = ranking[0]
    evidence = {}
    with suppress(TimeIsUp, KeyboardInterrupt):
        evidence = edge_evidence(engine, graph) if engine.deadline < inf else {}
    edges = [unweighed(edge, names, engine.domain.rules, evidence.get(edge)) for edge in graph.edges]
    model = check = None
    fits: list[NodeFit] = []
    probabilities: list[Possibility] = []
    faint: list[Faint] = []
    shifts: Shifts = {}
    if finished:
        try:
            work = with_draws(for_mechanisms(worker.workspace(problem.table.rows)), graph, hidden)
            model = fit_model(work, graph, prepared)
            check, fits = check_model(work, graph, model.equations)
            shifts = find_shifts(work, graph)
            failed = [failure.node for failure in check.failures] if check else []
            doubted = doubts(problem, prepared, graph, proposals)
            edges, ways = weigh_edges(engine, graph, problem.table, failed, shifts, doubted)
            edges = with_sizes(edges, fits, names, model.equations)
            probabilities = possibilities(ways, names) if engine.has_likelihood else []
            faint = faint_dependences(work, graph)
        except (TimeIsUp, KeyboardInterrupt):
            finished, model, check, fits = False, None, None, []
    stored = model and model.to_data()
    notices = prepared.notices
    if model and not stored:
        logging.getLogger(__name__).warning(UNSTORABLE)
        notices = [*notices, UNSTORABLE]
    record = Record(
        nodes=[*prepared.nodes, *(names[cause.node] for cause in hidden)],
        score=score,
        edges=sorted(with_lags(edges, problem.table), key=_solid_first),
        ranking=[RankedGraph(score=entry.score, edges=bare_edges(entry.graph, problem.table)) for entry in ranking],
        probabilities=with_lags(probabilities, problem.table),
        faint=faint,
        shifts=named_shifts(problem.table, shifts),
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


def bare_edges(graph: Structure, table: Table) -> list[BareEdge]:
    return with_lags((bare(edge, table.names) for edge in graph.edges), table)


def _solid_first(edge: Edge) -> tuple[bool, int, float]:
    return edge.source == edge.target, get_args(Reading).index(edge.reading), -round(edge.evidence or 0, 6)
