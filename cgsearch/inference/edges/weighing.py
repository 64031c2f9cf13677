"""All that is said of each edge of the best graph, and of those that it might have had."""

from collections.abc import Collection, Iterable, Sequence
from math import log

from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure
from cgsearch.inference.edges.grounds import contradicts_experiment, grounds_of, reason
from cgsearch.inference.edges.ways import Way, Ways
from cgsearch.inference.record import BareEdge, Edge, Kind, Possibility
from cgsearch.inference.shifts import Shifts, focused
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.rivals import DECIDED, Rival, additions, contest
from cgsearch.tables.table import Table

KINDS: dict[int, Kind] = {FORWARD: "directed", LINK: "undirected"}
NEGLIGIBLE = 0.005  # a probability that is not listed
MISFIT_ODDS = 4.0  # at most, for a direction that rests on the shape of a model that fails its check


def weigh_edges(
    engine: Engine,
    graph: Structure,
    table: Table,
    failed: Collection[str],
    shifts: Shifts,
    doubts: Iterable[tuple[Move, Way]],
) -> tuple[list[Edge], Ways]:
    """`failed` are the nodes that fail the model check."""
    evidence, rivals, _ = contest(engine, graph)
    names, rules = table.names, engine.domain.rules
    ways = Ways(graph)
    shifts = focused(shifts, table.size - len(table.inputs))
    touching = {pair: list[Rival]() for pair in graph.pairs}
    for rival in [*rivals, *additions(engine, graph)]:
        if contradicts_experiment(graph, rival, shifts):  # misfit of shape cannot explain that away
            rival = rival._replace(margins={pair: engine.margin(pair, 0, 0) for pair in rival.margins})
        for pair in rival.margins:
            ways.consider(Move(*pair, rival.graph.marks(*pair)), Way(rival.log_odds(pair)))
            touching.get(pair, []).append(rival)
    for move, way in doubts:
        if rules.allow(*move):
            ways.consider(move, way)
    edges = []
    for edge in graph.edges:
        a, b, mark = edge
        lacking = [rival for rival in touching[min(a, b), max(a, b)] if not rival.graph.marks(a, b) & mark]
        grounds = grounds_of(edge, graph, rules, lacking, shifts)
        if grounds == "shape" and (misfits := sorted({names[a], names[b]}.intersection(failed))):
            why = f"it rests on shape, and the model does not fit {misfits[0]}"
            ways.consider(Move(a, b, BACKWARD), Way(log(MISFIT_ODDS), why))
        probability = ways.probability(edge)
        decided = probability >= DECIDED
        weighed = {
            "evidence": evidence.get(edge),
            "direction_evidence": min((rival.loss for rival in lacking if rival.graph.marks(a, b)), default=None),
            "decided": decided,
            "probability": probability if engine.has_likelihood else None,
            "grounds": grounds if decided else "",
            "reason": "" if decided else reason(edge, ways, names),
        }
        edges.append(unweighed(edge, names, rules).model_copy(update=weighed))
    return edges, ways


def possibilities(ways: Ways, names: Sequence[str]) -> list[Possibility]:
    """Each edge that has any probability to speak of, the most probable first."""
    edges = (edge for a, b in ways.pairs for edge in (Move(a, b, FORWARD), Move(b, a, FORWARD), Move(a, b, LINK)))
    rated = sorted(((ways.probability(edge), edge) for edge in edges), key=lambda each: -round(each[0], 6))
    return [Possibility(**dict(bare(edge, names)), probability=chance) for chance, edge in rated if chance > NEGLIGIBLE]


def unweighed(edge: Move, names: Sequence[str], rules: Rules, evidence: float | None = None) -> Edge:
    supplied = bool(rules.required.get((edge.a, edge.b), 0) & edge.marks)
    return Edge(**dict(bare(edge, names)), evidence=evidence, direction_evidence=None, decided=False, supplied=supplied)


def bare(edge: Move, names: Sequence[str]) -> BareEdge:
    return BareEdge(source=names[edge.a], target=names[edge.b], kind=KINDS[edge.marks])
