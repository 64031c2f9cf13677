"""The graphs that come closest to a given one, and the odds against each."""

from itertools import compress
from math import fsum, log, log1p
from typing import NamedTuple

from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.repair import Repair, follow_up, repair

WITHIN_REACH = 6.0  # margins; a rival that loses more is not followed up
DECIDED = 0.9


class Rival(NamedTuple):
    graph: Structure
    loss: float
    margins: dict[Pair, float]
    """For each pair that it joins in another way, the loss at which the odds against that are nine to one."""

    def log_odds(self, pair: Pair) -> float:
        return log_odds(self.loss, self.margins[pair])


class Contest(NamedTuple):
    evidence: dict[Move, float]
    """The score lost without each edge that may go."""
    rivals: list[Rival]


def log_odds(loss: float, margin: float) -> float:
    """Against a rival. They grow ever more slowly, since the model may be wrong however large its lead."""
    return log(DECIDED / (1 - DECIDED)) * log1p(max(loss, 0) / max(margin, 1e-300)) / log(2)


def contest(engine: Engine, graph: Structure) -> Contest:
    """Weigh each edge, and repair each kick. The engine keeps the outcome."""
    if (key := (Contest, engine.rows, graph)) not in engine.findings:
        engine.findings[key] = _contest(engine, graph)
    return engine.findings[key]


def edge_evidence(engine: Engine, graph: Structure) -> dict[Move, float]:
    """The score lost without each edge that may go."""
    removals = {edge: Move(edge.a, edge.b, graph.marks(edge.a, edge.b) - edge.marks) for edge in graph.edges}
    removals = {edge: move for edge, move in removals.items() if engine.domain.admits(graph, move)}
    gains = engine.gains([(graph, [move]) for move in removals.values()])
    return {edge: -gain for edge, gain in zip(removals, gains, strict=True)}


def _contest(engine: Engine, graph: Structure) -> Contest:
    domain, evidence = engine.domain, edge_evidence(engine, graph)
    at_stake = {_pair(edge): nats for edge, nats in sorted(evidence.items(), key=lambda item: item[1])}
    misfits = engine.misfits(list(map(graph.family, range(graph.size))))

    def judged(climb: Repair) -> Rival:
        other = climb.graph
        pairs = sorted({pair for pair in map(_pair, climb.moves) if graph.marks(*pair) != other.marks(*pair)})
        if not climb.kick[0].marks:  # it asks whether an edge is needed, which misfit sways far less than a direction
            return Rival(other, -climb.gain, {pair: engine.margin(pair, 0, 0) for pair in pairs})
        links_lost = sum((b in graph.neighbours[a]) - (b in other.neighbours[a]) for a, b in pairs)
        nodes = {node for pair in pairs for node in pair}
        misfit = fsum(
            misfits[n]
            for n in nodes
            if (graph.parents[n], graph.neighbours[n]) != (other.parents[n], other.neighbours[n])
        )
        return Rival(other, -climb.gain, {p: engine.margin(p, at_stake.get(p, 0), links_lost) + misfit for p in pairs})

    repairs = repair(engine, domain, graph, kicks(domain, graph))
    rivals = list(map(judged, repairs))
    near = [rival.loss < WITHIN_REACH * max(rival.margins.values(), default=0) for rival in rivals]
    return Contest(evidence, [*rivals, *map(judged, follow_up(engine, list(compress(repairs, near))))])


def additions(engine: Engine, graph: Structure) -> list[Rival]:
    """The graph with one more edge, wherever the score sees a prospect of one."""
    moves = [Move(*pair, LINK) for pair in engine.link_prospects(graph) or ()]
    for node, prospects in enumerate(engine.parent_prospects(list(map(graph.family, range(graph.size))))):
        others = range(graph.size) if prospects is None else [other for other, _ in prospects]
        moves += [Move(other, node, FORWARD) if other < node else Move(node, other, BACKWARD) for other in others]
    moves = [
        move for move in moves if move.a != move.b and not graph.marks(*move[:2]) and engine.domain.admits(graph, move)
    ]
    gains = engine.gains([(graph, [move]) for move in moves])
    return [
        Rival(graph.apply(move), -gain, {move[:2]: engine.margin(move[:2], 0, 0)})
        for move, gain in zip(moves, gains, strict=True)
    ]


def _pair(move: Move) -> Pair:
    return min(move.a, move.b), max(move.a, move.b)
