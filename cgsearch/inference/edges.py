"""How much the data say for each edge, and for its direction."""

from math import inf
from typing import Literal, NamedTuple

from cgsearch.graphs.structure import FORWARD, LINK, Move, Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.rivals import contest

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
    """Weigh each edge against its removal, and against the rivals that kicks lead to, equivalent graphs among them.

    An edge is decided if every rival that lacks it falls clearly behind. That takes in a rival that drops it on the
    way: an arrow may be needed only as long as another, which is itself in doubt, points as it does.
    """
    evidence, rivals = contest(engine, graph)
    doubted, direction = set[Move](), dict[Move, float]()
    for rival in rivals:
        for edge, margin in rival.margins.items():
            if rival.loss < margin:
                doubted.add(edge)
            if rival.graph.marks(edge.a, edge.b):
                direction[edge] = min(rival.loss, direction.get(edge, inf))
    return [
        WeighedEdge(edge.a, edge.b, KINDS[edge.marks], evidence.get(edge), direction.get(edge), edge not in doubted)
        for edge in graph.edges
    ]
