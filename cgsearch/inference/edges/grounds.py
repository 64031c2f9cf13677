"""What the direction of an arrow rests on, and why an edge is undecided."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, combinations

from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure, reach
from cgsearch.inference.edges.ways import Ways
from cgsearch.inference.record import Grounds
from cgsearch.inference.shifts import Shifts
from cgsearch.search.strategies.rivals import Rival


def grounds_of(edge: Move, graph: Structure, rules: Rules, rivals: Iterable[Rival], shifts: Shifts) -> Grounds:
    """Shape alone tells Markov-equivalent graphs apart. An arrow that none of those reverses rests on a collider.

    A regime that acts on just one end of an edge tells its direction (Yang, Katcoff and Uhler 2018), and with it
    those of the arrows that can turn only if that edge does.
    """

    def is_tested(pair: Pair) -> bool:
        return shifts.get(pair[0]) != shifts.get(pair[1])

    if edge.marks != FORWARD:
        return ""
    if not rules.allow(edge.a, edge.b, BACKWARD):
        return "knowledge"
    if is_tested((edge.a, edge.b)):
        return "experiment"
    reversing = (rival for rival in rivals if rival.graph.marks(edge.a, edge.b) == BACKWARD)
    twins = [rival for rival in reversing if _equivalent(graph, rival.graph, {*chain(*rival.margins)})]
    if not twins:
        plain = shifts and not any(_triplexes(graph, node) for node in reach([edge.b], graph.parents))
        return "experiment" if plain else "collider"
    return "experiment" if all(any(map(is_tested, twin.margins)) for twin in twins) else "shape"


def contradicts_experiment(graph: Structure, rival: Rival, shifts: Shifts) -> bool:
    """Whether it differs on an arrow a -> b where some regime acts on a and not on b, and so shows if a moves b."""
    return any(
        shifts.get(a, set()) - shifts.get(b, set()) and (a in graph.parents[b]) != (a in rival.graph.parents[b])
        for pair in rival.margins
        if graph.marks(*pair)
        for a, b in (pair, pair[::-1])
    )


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
