"""How much the data say for each edge, and for its direction."""

from typing import Literal, NamedTuple

from cgsearch.engine import Engine
from cgsearch.strategies.kicks import kicks
from cgsearch.strategies.repair import repair
from cgsearch.structure import FORWARD, LINK, Move, Structure

DECISIVE = {FORWARD: 8.0, LINK: 10.0}


class WeighedEdge(NamedTuple):
    source: int
    target: int
    kind: Literal["directed", "undirected"]
    evidence: float | None
    """The score lost without the edge; None where it is required."""
    direction_evidence: float | None
    """The score lost in the best rival found that joins the pair in another way; None where there is no other way."""
    decided: bool


def weigh_edges(engine: Engine, graph: Structure) -> list[WeighedEdge]:
    """Weigh each edge against its removal, and against its kicks after repair, which include equivalent graphs."""
    domain = engine.domain
    edges = [(a, b, FORWARD) for a, b in graph.arrows] + [(a, b, LINK) for a, b in graph.links]
    removals = [move for a, b, mark in edges if domain.admits(graph, move := Move(a, b, graph.marks(a, b) - mark))]
    gain = dict(zip(removals, engine.gains([(graph, [move]) for move in removals]), strict=True))
    rival_kicks = [kick for pair in graph.pairs for kick in kicks(domain, graph, *pair) if kick[0].marks]
    rivals: dict[frozenset[int], list] = {}
    for kick, climb in zip(rival_kicks, repair(engine, domain, graph, rival_kicks), strict=True):
        rivals.setdefault(frozenset(kick[0][:2]), []).append(climb)

    weighed = []
    for a, b, mark in edges:
        removal = gain.get(Move(a, b, graph.marks(a, b) - mark))
        losses = [-rival.gain for rival in rivals.get(frozenset((a, b)), []) if not rival.graph.marks(a, b) & mark]
        direction = min(losses, default=None)
        decided = direction is None or direction >= DECISIVE[mark]
        kind: Literal["directed", "undirected"] = "directed" if mark == FORWARD else "undirected"
        weighed.append(WeighedEdge(a, b, kind, None if removal is None else -removal, direction, decided))
    return weighed
