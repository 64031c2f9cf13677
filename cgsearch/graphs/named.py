"""Graphs with named nodes, as users see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.notation import Edge, format_graph, parse_graph
from cgsearch.graphs.separation import connected
from cgsearch.graphs.structure import Structure, reach

if TYPE_CHECKING:
    import networkx as nx

Names = str | Iterable[str]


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
        """Read text such as `a -> b <- c; c -- d; e`, as `str(graph)` writes it. See `cgsearch.graphs.notation`."""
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

    @classmethod
    def from_networkx(cls, graph: "nx.Graph") -> Self:
        """An edge is undirected if the graph is, or if its `kind` is "undirected". One with a `lag` is left out."""
        arrows: list[Edge] = []
        links: list[Edge] = []
        for a, b, data in graph.edges(data=True):
            if not data.get("lag"):
                (arrows if graph.is_directed() and data.get("kind") != "undirected" else links).append((a, b))
        return cls(graph.nodes, arrows, links)

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Each edge has "directed" or "undirected" as its key and its `kind`. An undirected one runs both ways."""
        import networkx as nx

        graph = nx.MultiDiGraph()
        graph.add_nodes_from(self.nodes)
        both_ways = [*self.undirected, *((b, a) for a, b in self.undirected)]
        for kind, edges in (("directed", self.directed), ("undirected", both_ways)):
            graph.add_edges_from((a, b, kind, {"kind": kind}) for a, b in edges)
        return graph

    def magnify(self) -> Self:
        """Give each node X its error as a parent `U_X`, and move each undirected edge to the errors.

        Should a node already have such a name, the prefix grows to `U__`, and so on.

        >>> print(Graph.parse("a -- b").magnify())
        U_a -> a; U_b -> b; U_a -- U_b
        """
        prefix = "U_"
        while not set(self.nodes).isdisjoint(errors := [prefix + node for node in self.nodes]):
            prefix += "_"
        return type(self)(
            [*self.nodes, *errors],
            [*self.directed, *zip(errors, self.nodes, strict=True)],
            [(prefix + a, prefix + b) for a, b in self.undirected],
        )

    def chain_components(self) -> list[tuple[str, ...]]:
        """The sets of nodes that undirected edges connect, in the order of `nodes`. A lone node is one too.

        >>> Graph.parse("a -> b -- c").chain_components()
        [('a',), ('b', 'c')]
        """
        neighbours = self.to_structure(self.nodes).neighbours
        components, seen = [], set[int]()
        for node in range(len(self.nodes)):
            if node not in seen:
                seen.update(members := reach([node], neighbours))
                components.append(tuple(self.nodes[member] for member in sorted(members)))
        return components

    def separated(self, first: Names, second: Names, given: Names = ()) -> bool:
        """Whether the graph says that `first` is independent of `second`, given `given`. Each is one name or several.

        This is AMP separation (see `cgsearch.graphs.separation`), which in a DAG is d-separation.

        >>> graph = Graph.parse("a -> x -- y")
        >>> graph.separated("a", "y"), graph.separated("a", "y", given="x")
        (True, False)
        """
        sources, targets, observed = map(self._numbers, (first, second, given))
        if sources & targets or observed & (sources | targets):
            raise UserError("The three sets of nodes in a separation must not overlap.")
        return targets.isdisjoint(connected(self.to_structure(self.nodes), sources, observed))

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

    def _numbers(self, names: Names) -> set[int]:
        wanted = {names} if isinstance(names, str) else set(names)
        if missing := wanted.difference(self.nodes):
            raise unknown("node", str(min(missing)), self.nodes)
        return {number for number, name in enumerate(self.nodes) if name in wanted}
