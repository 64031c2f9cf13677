"""The graphs that come closest to a given one, and the odds against each."""

from itertools import chain
from math import fsum, log1p
from typing import NamedTuple

from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.repair import Change, follow_up, pursue, repair, sources
from cgsearch.search.strategies.samples import scout

WITHIN_REACH = 6.0  # margins; a rival that loses more is not followed up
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
    changes: list[Change]
    """Those that lead to them."""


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
    """In a long table the rivals are found on a sample, and those that matter are then scored on all the rows."""
    judge = _Judge(finder := scout(engine), graph)
    tried = kicks(engine.domain, graph)
    changes = pursue(finder, repair, graph, tried)
    near = [change.moves for change in _closest(changes) if judge.is_near(change)]
    changes = [*dict.fromkeys(changes + pursue(finder, follow_up, graph, near))]
    if finder is not engine:
        # A repair on the sample may drop an edge that is too weak for it, so the bare kicks compete too.
        changes += map(Change, finder.gains([(graph, kick) for kick in tried]), tried)
        close = {change.moves for change in changes if change.gain > -engine.margin(_pair(change.moves[0]), 0, 0)}
        scored = sorted(close.union(change.moves for change in _closest(changes)))
        gains = dict(zip(scored, engine.gains([(graph, moves) for moves in scored]), strict=True))
        changes = [Change(gains.get(moves, gain * engine.rows / finder.rows), moves) for gain, moves in changes]
        judge = _Judge(engine, graph)
    return Contest(judge.evidence, list(map(judge.rival, changes)), changes)


def _closest(changes: list[Change]) -> list[Change]:
    """For each way of joining each kicked pair, the change that loses least."""
    return [*{change.moves[0]: change for change in sorted(changes, key=lambda change: round(change.gain, 6))}.values()]


class _Judge:
    """Sets the margins by which the rivals of one graph must lose."""

    def __init__(self, engine: Engine, graph: Structure) -> None:
        self.engine, self.graph = engine, graph
        self.evidence = edge_evidence(engine, graph)
        self.at_stake = {_pair(edge): nats for edge, nats in sorted(self.evidence.items(), key=lambda item: item[1])}
        self.misfits = engine.misfits(list(map(graph.family, range(graph.size))))

    def rival(self, change: Change) -> Rival:
        """Misfit sways any choice, and a leak whether a pair is joined at all."""
        margin, graph, other = self.engine.margin, self.graph, self.graph.apply(*change.moves)
        pairs = sorted({pair for pair in map(_pair, change.moves) if graph.marks(*pair) != other.marks(*pair)})
        links_lost = sum((b in graph.neighbours[a]) - (b in other.neighbours[a]) for a, b in pairs)
        misfit = fsum(self.misfits[node] for node in {*chain(*pairs)} if sources(graph, node) != sources(other, node))
        more_edges = sum(other.marks(*pair).bit_count() - graph.marks(*pair).bit_count() for pair in pairs)
        share = RICHER if links_lost < 0 or more_edges > 0 else 1
        margins = {
            pair: misfit + margin(pair, self.at_stake.get(pair, 0), links_lost) * share
            if other.marks(*pair)
            else misfit + margin(pair, 0, 0) + self._leak(*pair)
            for pair in pairs
        }
        return Rival(other, -change.gain, margins)

    def is_near(self, change: Change) -> bool:
        return -change.gain < WITHIN_REACH * max(self.rival(change).margins.values(), default=0)

    def _leak(self, a: int, b: int) -> float:
        graph = self.graph
        between = (graph.adjacent(a) & graph.adjacent(b)) - ({*graph.children[a]} & {*graph.children[b]})
        paths = (min(self.at_stake.get(_ordered(end, node), 0) for end in (a, b)) for node in between)
        return LEAK * max([0.0, *paths])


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
    return _ordered(move.a, move.b)


def _ordered(a: int, b: int) -> Pair:
    return min(a, b), max(a, b)
