"""What the direction of an arrow rests on, and why an edge is undecided."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure
from cgsearch.inference.probabilities import Ways
from cgsearch.inference.record import Grounds
from cgsearch.search.strategies.rivals import Rival


def grounds_of(edge: Move, graph: Structure, rules: Rules, rivals: Iterable[Rival]) -> Grounds:
    """Shape alone tells Markov-equivalent graphs apart. An arrow that none of those reverses rests on a collider."""
    if edge.marks != FORWARD:
        return ""
    if not rules.allow(edge.a, edge.b, BACKWARD):
        return "knowledge"
    reversing = (rival for rival in rivals if rival.graph.marks(edge.a, edge.b) == BACKWARD)
    changed = ((rival.graph, {node for pair in rival.margins for node in pair}) for rival in reversing)
    return "shape" if any(_equivalent(graph, other, nodes) for other, nodes in changed) else "collider"


def reason(edge: Move, ways: Ways, names: Sequence[str]) -> str:
    """The most probable way to do without the edge, in a few words."""
    way, marks = min((way, marks) for marks, way in ways.others(edge.a, edge.b).items() if not marks & edge.marks)
    if way.reason or not marks:
        return way.reason or "it may be absent, or indirect"
    if marks == LINK:
        return "a hidden common cause fits nearly as well"
    cause, effect = edge[:2] if marks & FORWARD else (edge.b, edge.a)
    return f"{names[cause]} -> {names[effect]} fits nearly as well"


def _equivalent(one: Structure, other: Structure, nodes: Collection[int]) -> bool:
    """Whether two graphs that differ at these nodes alone have the same pairs and triplexes (Andersson et al. 2001)."""
    return all(one.adjacent(n) == other.adjacent(n) and _triplexes(one, n) == _triplexes(other, n) for n in nodes)


def _triplexes(graph: Structure, node: int) -> set[tuple[int, int]]:
    """The unjoined pairs (a, b) with a -> node <- b or a -> node -- b."""
    parents = graph.parents[node]
    pairs = combinations(sorted({*parents, *graph.neighbours[node]}), 2)
    return {(a, b) for a, b in pairs if (a in parents or b in parents) and not graph.marks(a, b)}
