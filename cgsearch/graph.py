"""Graphs with named nodes, as users see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from cgsearch.errors import UserError, unknown
from cgsearch.notation import Edge, format_graph, parse_graph
from cgsearch.structure import Structure


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Graph:
    """An immutable mixed graph. `a -> b` says that a causes b, and `a -- b` that their errors are dependent.

    Two graphs are equal if they have the same nodes and edges, in whatever order.

    >>> Graph.parse("rain -> mud; mud -- 'road dust'").undirected
    (('mud', 'road dust'),)
    """

    nodes: tuple[str, ...]
    directed: tuple[Edge, ...]
    """Pairs (cause, effect), sorted."""
    undirected: tuple[Edge, ...]
    """Pairs whose errors are dependent. Each pair is sorted, and so is the whole."""

    def __init__(
        self, nodes: Iterable[str] = (), directed: Iterable[Edge] = (), undirected: Iterable[Edge] = ()
    ) -> None:
        """A node that an edge names need not be listed in `nodes`."""
        arrows = [(str(a), str(b)) for a, b in directed]
        links = [(str(a), str(b)) for a, b in undirected]
        if loops := [a for a, b in arrows + links if a == b]:
            raise UserError(f"An edge joins {loops[0]!r} to itself.")
        names = dict.fromkeys([*map(str, nodes), *(name for edge in arrows + links for name in edge)])
        object.__setattr__(self, "nodes", tuple(names))
        object.__setattr__(self, "directed", tuple(sorted(set(arrows))))
        object.__setattr__(self, "undirected", tuple(sorted({(min(link), max(link)) for link in links})))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read text such as `a -> b <- c; c -- d; e`, as `str(graph)` writes it. See `cgsearch.notation`."""
        return cls(*parse_graph(text))

    @classmethod
    def from_structure(cls, structure: Structure, names: Sequence[str], nodes: Iterable[str] = ()) -> Self:
        """Call node i `names[i]`. Any `nodes` come first, in their order, whether or not the structure has them."""
        return cls(
            [*nodes, *names],
            [(names[a], names[b]) for a, b in structure.arrows],
            [(names[a], names[b]) for a, b in structure.links],
        )

    def to_structure(self, names: Sequence[str]) -> Structure:
        """The graph whose node i is `names[i]`. Only a node without edges may be missing from `names`."""
        number = {name: node for node, name in enumerate(names)}
        try:
            arrows = [(number[a], number[b]) for a, b in self.directed]
            links = [(number[a], number[b]) for a, b in self.undirected]
        except KeyError as missing:
            raise unknown("node", missing.args[0], names) from None
        return Structure.of(len(names), arrows, links)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        return format_graph(self.nodes, self.directed, self.undirected)

    def __repr__(self) -> str:
        return f"Graph.parse({str(self)!r})"

    def _identity(self) -> tuple[object, ...]:
        return frozenset(self.nodes), self.directed, self.undirected
