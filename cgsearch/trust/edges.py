"""How much the data say for each edge, and for its direction."""

from collections import defaultdict
from math import fsum, inf
from typing import Literal, NamedTuple

from cgsearch.engine import Engine
from cgsearch.strategies.kicks import kicks
from cgsearch.strategies.repair import Repair, follow_up, repair
from cgsearch.structure import FORWARD, LINK, Move, Nodes, Structure

Kind = Literal["directed", "undirected"]
KINDS: dict[int, Kind] = {FORWARD: "directed", LINK: "undirected"}

WITHIN_REACH = 3.0  # margins; a rival that loses more is not followed up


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
    domain = engine.domain
    edges = [Move(a, b, FORWARD) for a, b in graph.arrows] + [Move(a, b, LINK) for a, b in graph.links]
    removals = {edge: Move(edge.a, edge.b, graph.marks(edge.a, edge.b) - edge.marks) for edge in edges}
    removals = {edge: move for edge, move in removals.items() if domain.admits(graph, move)}
    gains = engine.gains([(graph, [move]) for move in removals.values()])
    evidence = {edge: -gain for edge, gain in zip(removals, gains, strict=True)}
    misfits = engine.misfits(list(map(graph.family, range(graph.size))))

    def margins(rival: Repair) -> dict[Move, float]:
        """For each edge that a rival lacks, how far the rival must fall behind."""
        pairs = {(min(move[:2]), max(move[:2])) for move in rival.moves}
        links_lost = sum((b in graph.neighbours[a]) - (b in rival.graph.neighbours[a]) for a, b in pairs)
        nodes = {node for pair in pairs for node in pair}
        misfit = fsum(misfits[node] for node in nodes if _inputs(graph, node) != _inputs(rival.graph, node))
        lacked = (edge for a, b in pairs for edge in (Move(a, b, FORWARD), Move(b, a, FORWARD), Move(a, b, LINK)))
        return {
            edge: engine.margin(edge[:2], evidence.get(edge, 0), links_lost) + misfit
            for edge in lacked
            if graph.marks(edge.a, edge.b) & ~rival.graph.marks(edge.a, edge.b) & edge.marks
        }

    rivals = repair(engine, domain, graph, [kick for kick in kicks(domain, graph) if kick[0].marks])
    near = [rival for rival in rivals if -rival.gain < WITHIN_REACH * max(margins(rival).values(), default=0)]
    losses, doubted = defaultdict[Move, list[float]](list), set[Move]()
    for rival in rivals + follow_up(engine, near):
        for edge, margin in margins(rival).items():
            if rival.graph.marks(edge.a, edge.b):
                losses[edge].append(-rival.gain)
            if -rival.gain < margin:
                doubted.add(edge)
    doubted |= {edge for edge in edges if evidence.get(edge, inf) < engine.margin(edge[:2], 0, 0)}
    return [
        WeighedEdge(
            *edge[:2], KINDS[edge.marks], evidence.get(edge), min(losses[edge], default=None), edge not in doubted
        )
        for edge in edges
    ]


def _inputs(graph: Structure, node: int) -> tuple[Nodes, Nodes]:
    return graph.parents[node], graph.neighbours[node]
