"""The graphs that come closest to a given one without one of its edges, and how close is too close."""

from itertools import compress
from math import fsum
from typing import NamedTuple

from cgsearch.graphs.structure import FORWARD, LINK, Move, Nodes, Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.repair import Repair, follow_up, repair

WITHIN_REACH = 6.0  # margins; a rival that loses more is not followed up


class Rival(NamedTuple):
    graph: Structure
    loss: float
    margins: dict[Move, float]
    """For each edge that it lacks, the loss from which it casts no doubt on that edge."""


class Contest(NamedTuple):
    evidence: dict[Move, float]
    """The score lost without each edge that may go."""
    rivals: list[Rival]


def contest(engine: Engine, graph: Structure) -> Contest:
    """Weigh each edge, and repair each kick. The engine keeps the outcome."""
    if (key := (Contest, engine.rows, graph)) not in engine.findings:
        engine.findings[key] = _contest(engine, graph)
    return engine.findings[key]


def _contest(engine: Engine, graph: Structure) -> Contest:
    domain = engine.domain
    removals = {edge: Move(edge.a, edge.b, graph.marks(edge.a, edge.b) - edge.marks) for edge in graph.edges}
    removals = {edge: move for edge, move in removals.items() if domain.admits(graph, move)}
    gains = engine.gains([(graph, [move]) for move in removals.values()])
    evidence = {edge: -gain for edge, gain in zip(removals, gains, strict=True)}
    misfits = engine.misfits(list(map(graph.family, range(graph.size))))

    def judged(climb: Repair) -> Rival:
        other, pairs = climb.graph, {(min(move[:2]), max(move[:2])) for move in climb.moves}
        links_lost = sum((b in graph.neighbours[a]) - (b in other.neighbours[a]) for a, b in pairs)
        nodes = {node for pair in pairs for node in pair}
        misfit = fsum(misfits[node] for node in nodes if _inputs(graph, node) != _inputs(other, node))
        edges = (edge for a, b in pairs for edge in (Move(a, b, FORWARD), Move(b, a, FORWARD), Move(a, b, LINK)))
        lacked = [edge for edge in edges if graph.marks(*edge[:2]) & ~other.marks(*edge[:2]) & edge.marks]
        if climb.kick[0].marks:
            margins = {edge: engine.margin(edge[:2], evidence.get(edge, 0), links_lost) + misfit for edge in lacked}
        else:  # it asks whether an edge is needed, which misfit sways far less than a direction
            margins = {edge: engine.margin(edge[:2], 0, 0) for edge in lacked}
        return Rival(other, -climb.gain, margins)

    repairs = repair(engine, domain, graph, kicks(domain, graph))
    rivals = list(map(judged, repairs))
    near = [rival.loss < WITHIN_REACH * max(rival.margins.values(), default=0) for rival in rivals]
    return Contest(evidence, [*rivals, *map(judged, follow_up(engine, list(compress(repairs, near))))])


def _inputs(graph: Structure, node: int) -> tuple[Nodes, Nodes]:
    return graph.parents[node], graph.neighbours[node]
