"""Graphs on the nodes 0, 1, 2, ..., as the search sees them. `Graph` adds the names."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

Nodes = tuple[int, ...]
Pair = tuple[int, int]

# The marks between two nodes (a, b) are a sum of these bits.
NO_EDGE = 0
FORWARD = 1  # a -> b
BACKWARD = 2  # a <- b
LINK = 4  # a -- b


class Move(NamedTuple):
    """Give the pair (a, b) these marks, in place of those it has."""

    a: int
    b: int
    marks: int


class Family(NamedTuple):
    """A node and its parents: one regression."""

    node: int
    parents: Nodes


class Component(NamedTuple):
    """A connected set of dependent errors: its families in node order, and its undirected edges."""

    families: tuple[Family, ...]
    links: tuple[Pair, ...]

    @property
    def local_links(self) -> list[Pair]:
        """The links, as pairs of positions in `families`."""
        place = {family.node: index for index, family in enumerate(self.families)}
        return [(place[a], place[b]) for a, b in self.links]


class Structure(NamedTuple):
    """An immutable mixed graph. The first three fields hold one sorted tuple for each node."""

    parents: tuple[Nodes, ...]
    children: tuple[Nodes, ...]
    neighbours: tuple[Nodes, ...]
    edge_count: int

    @classmethod
    def of(cls, size: int, arrows: Iterable[Pair] = (), links: Iterable[Pair] = ()) -> Self:
        """The graph on `size` nodes with these (cause, effect) arrows and undirected links."""
        parents, children, neighbours = fields = [[set[int]() for _ in range(size)] for _ in range(3)]
        for cause, effect in arrows:
            parents[effect].add(int(cause))
            children[cause].add(int(effect))
        for a, b in links:
            neighbours[a].add(int(b))
            neighbours[b].add(int(a))
        above, below, beside = (tuple(tuple(sorted(nodes)) for nodes in field) for field in fields)
        return cls(above, below, beside, sum(map(len, above)) + sum(map(len, beside)) // 2)

    @property
    def size(self) -> int:
        return len(self.parents)

    @property
    def arrows(self) -> list[Pair]:
        return [(cause, effect) for cause, effects in enumerate(self.children) for effect in effects]

    @property
    def links(self) -> list[Pair]:
        return [(a, b) for a, others in enumerate(self.neighbours) for b in others if a < b]

    @property
    def edges(self) -> list[Move]:
        """The arrows and then the links, each as its ends and its one mark."""
        return [Move(a, b, FORWARD) for a, b in self.arrows] + [Move(a, b, LINK) for a, b in self.links]

    @property
    def pairs(self) -> list[Pair]:
        """The pairs (a, b), a < b, that an edge of any kind joins."""
        return [(a, b) for a in range(self.size) for b in sorted(self.adjacent(a)) if a < b]

    def adjacent(self, node: int) -> set[int]:
        return {*self.parents[node], *self.children[node], *self.neighbours[node]}

    def family(self, node: int) -> Family:
        return Family(node, self.parents[node])

    def marks(self, a: int, b: int) -> int:
        return FORWARD * (a in self.parents[b]) + BACKWARD * (b in self.parents[a]) + LINK * (b in self.neighbours[a])

    def apply(self, *moves: Move) -> "Structure":
        """The graph after these moves. It need not belong to any space."""
        parents, children, neighbours, count = self
        for a, b, marks in moves:
            present = FORWARD * (a in parents[b]) + BACKWARD * (b in parents[a]) + LINK * (b in neighbours[a])
            count, changed = count + marks.bit_count() - present.bit_count(), marks ^ present
            if changed & FORWARD:
                parents, children = _toggle(parents, b, a), _toggle(children, a, b)
            if changed & BACKWARD:
                parents, children = _toggle(parents, a, b), _toggle(children, b, a)
            if changed & LINK:
                neighbours = _toggle(_toggle(neighbours, a, b), b, a)
        return Structure(parents, children, neighbours, count)

    def touched(self, moves: Iterable[Move]) -> set[int]:
        """The nodes whose terms these moves may change, in whole components.

        Those are the components of the moves' ends, and any that lies both above and below the ends, since the moves
        may change which of its nodes descend from which.
        """
        ends = [node for move in moves for node in move[:2]]
        if not any(self.neighbours):
            return set(ends)
        touched = reach(ends, self.neighbours)
        if below := [node for node in reach(ends, self.children) if self.neighbours[node] and node not in touched]:
            linked_below = reach(below, self.neighbours)
            touched |= reach(linked_below & reach(ends, self.parents), self.neighbours)
        return touched

    def components(self, nodes: Iterable[int]) -> list[Component]:
        """The connected sets of two or more errors that hold any of these nodes."""
        found, seen = [], set[int]()
        for node in nodes:
            if self.neighbours[node] and node not in seen:
                members = sorted(reach([node], self.neighbours))
                seen.update(members)
                links = tuple([(a, b) for a in members for b in self.neighbours[a] if a < b])
                found.append(Component(tuple([Family(member, self.parents[member]) for member in members]), links))
        return found


def reach(start: Iterable[int], *steps: Sequence[Nodes]) -> set[int]:
    """The start nodes and all that the steps lead to: `reach([x], graph.parents)` is x with its ancestors."""
    seen = set(start)
    pending = list(seen)
    for node in pending:
        for step in steps:
            for other in step[node]:
                if other not in seen:
                    seen.add(other)
                    pending.append(other)
    return seen


def _toggle(field: tuple[Nodes, ...], node: int, member: int) -> tuple[Nodes, ...]:
    changed = list(field)
    changed[node] = tuple(sorted({member}.symmetric_difference(field[node])))
    return tuple(changed)
