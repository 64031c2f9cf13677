"""Kicks: ways to join a pair differently, whatever that costs, with any changes that make room for it."""

from collections.abc import Iterator, Sequence

from cgsearch.graphs.domain import Domain
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, NO_EDGE, Move, Nodes, Structure, reach

Kick = tuple[Move, ...]
"""The change to the pair, and then the others."""


def kicks(domain: Domain, graph: Structure) -> list[Kick]:
    """The legal kicks of every joined pair."""
    found: list[Kick] = []
    reversible = reversible_arrows(graph)
    for a, b in graph.pairs:
        for move in (Move(a, b, marks) for marks in domain.space.marks if marks != graph.marks(a, b)):
            if direct := domain.admits(graph, move):
                found.append((move,))
            ways = _companions(graph, reversible, move, direct)
            found += [(move, *others) for others in ways if others and is_legal(domain, graph, (move, *others))]
    return list(dict.fromkeys(found))


def reversible_arrows(graph: Structure) -> tuple[Nodes, ...]:
    """For each node, those joined to it by an arrow that some Markov-equivalent DAG reverses (Chickering, 1995)."""
    depth = [len(reach([node], graph.parents)) for node in range(graph.size)]
    compelled = [set(parents) for parents in graph.parents]
    for node in sorted(range(graph.size), key=depth.__getitem__):
        if parents := set(graph.parents[node]):
            last = max(graph.parents[node], key=depth.__getitem__)
            if compelled[last] <= parents <= {last, *graph.parents[last]}:
                compelled[node] = compelled[last]
    return Structure.of(graph.size, links=[(a, b) for a, b in graph.arrows if a not in compelled[b]]).neighbours


def _companions(graph: Structure, reversible: Sequence[Nodes], move: Move, direct: bool) -> Iterator[list[Move]]:
    """Sets of other changes that may go with a move, which is legal alone if `direct`."""
    a, b, marks = move
    if marks == NO_EDGE:
        yield _bypass(graph, a, b)
    elif marks == LINK:
        yield _merged(graph, a, b)
    elif marks in (FORWARD, BACKWARD):
        cause, effect = (a, b) if marks == FORWARD else (b, a)
        yield _reoriented(graph, graph.neighbours if b in graph.neighbours[a] else reversible, cause, effect)
        if not direct:
            yield from _reorderings(graph, cause, effect)


def _reoriented(graph: Structure, free: Sequence[Nodes], cause: int, effect: int) -> list[Move]:
    """Arrows for the free edges around cause -> effect that make no new collider, and so keep the independences.

    They follow a maximum cardinality search that starts with the cause and the effect.
    """
    waiting, moves = reach([cause], free) - {cause, effect}, []
    while waiting and effect in free[cause]:
        node = max(sorted(waiting), key=lambda node: sum(other not in waiting for other in free[node]))
        moves += [Move(other, node, FORWARD) for other in free[node] if other not in waiting]
        waiting.remove(node)
    return [move for move in moves if graph.marks(move.a, move.b) != FORWARD]


def _reorderings(graph: Structure, cause: int, effect: int) -> Iterator[list[Move]]:
    """Two ways to break the cycles that cause -> effect would close: move the effect later, or the cause earlier."""
    cut = graph.apply(Move(cause, effect, NO_EDGE))
    between = reach([effect], cut.children, cut.neighbours) & reach([cause], cut.parents, cut.neighbours)
    yield [Move(node, effect, FORWARD) for node in cut.children[effect] + cut.neighbours[effect] if node in between]
    yield [Move(cause, node, FORWARD) for node in cut.parents[cause] + cut.neighbours[cause] if node in between]


def _bypass(graph: Structure, a: int, b: int) -> list[Move]:
    """Arrows from the cause's own parents to the effect, in case the cause only stood in for them."""
    cause, effect = (a, b) if a in graph.parents[b] else (b, a)
    if cause not in graph.parents[effect] or len(graph.parents[effect]) == 1:  # a repair replaces a lone parent
        return []
    return [Move(parent, effect, FORWARD) for parent in graph.parents[cause] if not graph.marks(parent, effect)]


def _merged(graph: Structure, a: int, b: int) -> list[Move]:
    """Links in place of the other arrows between the components of a and b, which a -- b makes one."""
    members = reach([a, b], graph.neighbours)
    arrows = [(parent, node) for node in sorted(members) for parent in graph.parents[node] if parent in members]
    return [Move(*arrow, LINK) for arrow in arrows if {*arrow} != {a, b}]


def is_legal(domain: Domain, graph: Structure, kick: Kick) -> bool:
    """The pairs are cleared first, so that no cycle arises on the way."""
    for move in [*(Move(a, b, NO_EDGE) for a, b, _ in kick), *kick]:
        if not domain.admits(graph, move):
            return False
        graph = graph.apply(move)
    return True
