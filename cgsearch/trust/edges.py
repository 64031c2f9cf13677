"""How much the data say for each edge, and for its direction."""

from collections import defaultdict
from math import inf
from typing import Literal, NamedTuple

from cgsearch.engine import Engine
from cgsearch.strategies.kicks import kicks
from cgsearch.strategies.repair import Repair, repair
from cgsearch.structure import FORWARD, LINK, Move, Structure

Kind = Literal["directed", "undirected"]
KINDS: dict[int, Kind] = {FORWARD: "directed", LINK: "undirected"}


class WeighedEdge(NamedTuple):
    source: int
    target: int
    kind: Kind
    evidence: float | None
    """The score lost without the edge; None where it is required."""
    direction_evidence: float | None
    """The score lost in the best rival found that joins the pair in another way; None where there is no other way."""
    decided: bool


def weigh_edges(engine: Engine, graph: Structure) -> list[WeighedEdge]:
    """Weigh each edge against its removal, and against its kicks after repair, which include equivalent graphs."""
    domain = engine.domain
    edges = [Move(a, b, FORWARD) for a, b in graph.arrows] + [Move(a, b, LINK) for a, b in graph.links]
    removals = {edge: Move(edge.a, edge.b, graph.marks(edge.a, edge.b) - edge.marks) for edge in edges}
    removals = {edge: move for edge, move in removals.items() if domain.admits(graph, move)}
    gains = engine.gains([(graph, [move]) for move in removals.values()])
    evidence = {edge: -gain for edge, gain in zip(removals, gains, strict=True)}

    rivals = defaultdict[frozenset[int], list[Repair]](list)
    rejoinings = [kick for kick in kicks(domain, graph) if kick[0].marks]
    for rival in repair(engine, domain, graph, rejoinings):
        for pair in {frozenset(move[:2]) for move in rival.moves}:
            rivals[pair].append(rival)

    weighed = []
    for edge in edges:
        a, b, mark = edge
        others = [
            rival for rival in rivals[frozenset((a, b))] if (marks := rival.graph.marks(a, b)) and not marks & mark
        ]
        direction = min((-rival.gain for rival in others), default=None)
        decided = all(
            -rival.gain >= engine.margin((a, b), evidence.get(edge, 0), _links_lost(graph, rival)) for rival in others
        )
        decided &= evidence.get(edge, inf) >= engine.margin((a, b), 0, 0)
        weighed.append(WeighedEdge(a, b, KINDS[mark], evidence.get(edge), direction, decided))
    return weighed


def _links_lost(graph: Structure, rival: Repair) -> int:
    pairs = {tuple(sorted(move[:2])) for move in rival.moves}
    return sum((b in graph.neighbours[a]) - (b in rival.graph.neighbours[a]) for a, b in pairs)
