"""The graphs that come closest to a given one, and the odds against each."""

from itertools import chain, compress
from math import fsum, log1p
from typing import NamedTuple

from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Nodes, Pair, Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.repair import Repair, follow_up, repair

WITHIN_REACH = 6.0  # margins; a rival that loses more is not followed up
ALSO_WITHIN_REACH = 0.4  # unless that is less than this share of the evidence at stake
RICHER = 1 / 3  # of the margin, for a rival with more edges or links: what the prior charges it is no misfit
LEAK = 0.3  # the share of a path's evidence that noise in its middle node may leave between its ends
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
    """Against a rival: (1 + 2 loss / margin)². That grows slowly, since the model may be wrong whatever its lead."""
    return 2 * log1p(2 * max(loss, 0) / max(margin, 1e-300))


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

    def leak(a: int, b: int) -> float:
        between = (graph.adjacent(a) & graph.adjacent(b)) - ({*graph.children[a]} & {*graph.children[b]})
        return LEAK * max([0.0, *(min(at_stake.get(_ordered(end, node), 0) for end in (a, b)) for node in between)])

    def judged(climb: Repair) -> Rival:
        """Whether a pair is joined at all is swayed by leaks, and how it is joined by misfit."""
        other = climb.graph
        pairs = sorted({pair for pair in map(_pair, climb.moves) if graph.marks(*pair) != other.marks(*pair)})
        links_lost = sum((b in graph.neighbours[a]) - (b in other.neighbours[a]) for a, b in pairs)
        misfit = fsum(misfits[node] for node in {*chain(*pairs)} if _sources(graph, node) != _sources(other, node))
        richer = links_lost < 0 or other.edge_count > graph.edge_count
        margins = {
            pair: engine.margin(pair, at_stake.get(pair, 0), links_lost) * (RICHER if richer else 1) + misfit
            if other.marks(*pair)
            else engine.margin(pair, 0, 0) + leak(*pair)
            for pair in pairs
        }
        return Rival(other, -climb.gain, margins)

    def reach(rival: Rival) -> float:
        return max(
            [
                0.0,
                *(
                    max(WITHIN_REACH * m, ALSO_WITHIN_REACH * at_stake.get(pair, 0))
                    for pair, m in rival.margins.items()
                ),
            ]
        )

    repairs = repair(engine, domain, graph, kicks(domain, graph))
    rivals = list(map(judged, repairs))
    near = [rival.loss < reach(rival) for rival in rivals]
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


def _sources(graph: Structure, node: int) -> tuple[Nodes, Nodes]:
    return graph.parents[node], graph.neighbours[node]


def _pair(move: Move) -> Pair:
    return _ordered(move.a, move.b)


def _ordered(a: int, b: int) -> Pair:
    return min(a, b), max(a, b)
