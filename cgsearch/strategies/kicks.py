"""Kicks: join a pair in another way, whatever that costs, and repair the graph around it."""

from collections.abc import Iterator

from cgsearch.domain import Domain
from cgsearch.structure import BACKWARD, FORWARD, LINK, NO_EDGE, Move, Structure, reach

Kick = tuple[Move, ...]
"""The change to the pair, and then the changes that make room for it."""


def kicks(domain: Domain, graph: Structure, a: int, b: int) -> list[Kick]:
    """The legal kicks of one joined pair."""
    found = []
    for marks in domain.space.marks:
        if marks != graph.marks(a, b):
            move = Move(a, b, marks)
            direct = domain.admits(graph, move)
            found += [(move,)] * direct
            ways = [_merged(graph, a, b)] if marks == LINK else []
            if marks in (FORWARD, BACKWARD):
                cause, effect = (a, b) if marks == FORWARD else (b, a)
                ways = [_equivalent(graph, cause, effect), *(() if direct else _reorderings(graph, cause, effect))]
            found += [(move, *others) for others in ways if others and _legal(domain, graph, (move, *others))]
    return list(dict.fromkeys(found))


def _legal(domain: Domain, graph: Structure, kick: Kick) -> bool:
    for move in [*(Move(a, b, NO_EDGE) for a, b, _ in kick), *kick]:
        if not domain.admits(graph, move):
            return False
        graph = graph.apply(move)
    return True


def _reorderings(graph: Structure, cause: int, effect: int) -> Iterator[list[Move]]:
    """Two ways to break the cycles that cause -> effect would close: move the effect later, or the cause earlier."""
    cut = graph.apply(Move(cause, effect, NO_EDGE))
    between = reach([effect], cut.children, cut.neighbours) & reach([cause], cut.parents, cut.neighbours)
    yield [Move(node, effect, FORWARD) for node in cut.children[effect] + cut.neighbours[effect] if node in between]
    yield [Move(cause, node, FORWARD) for node in cut.parents[cause] + cut.neighbours[cause] if node in between]


def _merged(graph: Structure, a: int, b: int) -> list[Move]:
    """Links in place of the other arrows between the components of a and b, which a -- b makes one."""
    members = reach([a, b], graph.neighbours)
    arrows = [(parent, node) for node in sorted(members) for parent in graph.parents[node] if parent in members]
    return [Move(*arrow, LINK) for arrow in arrows if {*arrow} != {a, b}]


def _equivalent(graph: Structure, cause: int, effect: int) -> list[Move]:
    """The other arrows that let cause -> effect keep the graph's independences, where there are such arrows."""
    if effect in graph.neighbours[cause]:
        return _unrolled(graph, cause, effect)
    reversed_so_far: list[Move] = []

    def reverse(tail: int, head: int) -> bool:
        """Reverse tail -> head once its ends have the same other parents (Chickering, 1995)."""
        nonlocal graph
        while differing := {*graph.parents[tail]} ^ {*graph.parents[head]} - {tail}:
            other = min(differing, key=lambda node: (node not in graph.parents[head], node))
            end = head if other in graph.parents[head] else tail
            collides = end == head and other not in graph.children[tail]
            if collides or Move(other, end, FORWARD) in reversed_so_far or not reverse(other, end):
                return False
        if tail not in graph.parents[head]:
            return False
        reversed_so_far.append(Move(head, tail, FORWARD))
        graph = graph.apply(reversed_so_far[-1])
        return True

    return reversed_so_far[:-1] if effect in graph.parents[cause] and reverse(effect, cause) else []


def _unrolled(graph: Structure, first: int, second: int) -> list[Move]:
    """Arrows for the other links of a component, by maximum cardinality search: no collider where it is chordal."""
    waiting = reach([first], graph.neighbours) - {first, second}
    moves = []
    while waiting:
        node = max(sorted(waiting), key=lambda node: sum(other not in waiting for other in graph.neighbours[node]))
        moves += [Move(other, node, FORWARD) for other in graph.neighbours[node] if other not in waiting]
        waiting.remove(node)
    return moves
