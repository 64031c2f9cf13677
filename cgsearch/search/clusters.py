"""Sets of columns that hang together, and so may have a hidden cause."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage

from cgsearch.graphs.structure import Nodes, Structure
from cgsearch.models.workspace import Workspace
from cgsearch.scores import screening

FEWEST = 3  # columns; behind two, a hidden cause is a link


def without_first(graph: Structure, nodes: Nodes) -> Nodes:
    """Less the parent of most of the others, which may act on them through the hidden cause."""
    first = max(nodes, key=lambda node: len({*graph.children[node]}.intersection(nodes)))
    return tuple(node for node in nodes if node != first)


def find_clusters(work: Workspace, among: Nodes) -> Iterator[Nodes]:
    """Those of average linkage, on how strongly columns depend on each other, for as long as they clearly do."""
    if len(among) < FEWEST:
        return
    distances = 1 - screening.closeness(work)[np.ix_(among, among)].clip(max=1)
    members: list[Nodes] = [(node,) for node in among]
    for a, b, distance, _ in linkage(distances[np.triu_indices(len(among), 1)], "average"):
        members.append(tuple(sorted(members[int(a)] + members[int(b)])))
        if 1 - distance > (2 * screening.OCCAM / work.table.rows) ** 0.5 and len(members[-1]) >= FEWEST:
            yield members[-1]


def find_cliques(graph: Structure, among: Nodes) -> Iterator[Nodes]:
    """For each edge, the clique that grows from it by the best-joined nodes."""
    adjacent = {node: graph.adjacent(node).intersection(among) for node in among}
    for a, b in graph.pairs:
        clique, common = [a, b], adjacent.get(a, set()) & adjacent.get(b, set())
        while common:
            clique.append(max(sorted(common), key=lambda node: len(adjacent[node] & common)))
            common &= adjacent[clique[-1]]
        if len(clique) >= FEWEST:
            yield tuple(sorted(clique))
