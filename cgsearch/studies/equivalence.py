"""The distance between Markov equivalence classes of DAGs."""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

from cgsearch.graphs.named import Graph
from cgsearch.graphs.notation import Edge


def is_dag(graph: Graph) -> bool:
    import networkx as nx

    return nx.is_directed_acyclic_graph(graph.to_networkx())  # where an undirected edge runs both ways


def classes(found: Graph, truth: Graph) -> tuple[Graph, Graph]:
    """The CPDAGs of a learnt graph and of a true DAG.

    A learnt pair with anything but one arrow stays unoriented. So that one such error is not counted again at its
    neighbours, they keep the arrows that they would have if the pair pointed as in the true class.
    """
    true_arrows = _compelled(truth.directed)
    loose = {edge for a, b in found.undirected for edge in [(a, b), (b, a)]}
    loose |= {(a, b) for a, b in found.directed if (b, a) in found.directed}
    arrows = _compelled(set(found.directed) - loose, loose, true_arrows & loose)
    return _class(found, arrows), _class(truth, true_arrows)


def _class(graph: Graph, arrows: set[Edge]) -> Graph:
    return Graph(graph.nodes, arrows, {*graph.directed, *graph.undirected} - arrows)


def _compelled(arrows: Collection[Edge], loose: Collection[Edge] = (), lent: Collection[Edge] = ()) -> set[Edge]:
    """The arrows that all equivalent DAGs share: those that stay strongly protected as the others lose their heads.

    `loose` edges have no direction, but those `lent` one may protect others.
    Andersson, Madigan and Perlman, Annals of Statistics 25(2), 1997, section 5.
    """
    joined = {edge for a, b in [*arrows, *loose] for edge in [(a, b), (b, a)]}
    kept = set(arrows)
    while True:
        parents = defaultdict[str, set[str]](set)
        for a, b in kept.union(lent):
            parents[b].add(a)
        unoriented = joined - kept - {(b, a) for a, b in kept}
        protected = {
            (a, b)
            for a, b in kept
            if any((c, b) not in joined for c in parents[a])
            or any((c, a) not in joined or a in parents[c] for c in parents[b] - {a})
            or any(pair not in joined for pair in combinations([c for c in parents[b] if (a, c) in unoriented], 2))
        }
        if protected == kept:
            return kept
        kept = protected
