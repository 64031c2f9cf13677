"""AMP separation: which independences a chain graph or aADMG implies.

A route is a walk along edges of any kind that may repeat them. A node C on it is a collider if it stands in
A -> C <- B or A -> C -- B. The route is open given Z if its colliders are all in Z and its other nodes all outside.
Two sets are separated by Z if no open route joins them. (The AMP property is due to Andersson, Madigan and Perlman;
this form of it, which holds for aADMGs too, to Peña.)
"""

from collections.abc import Set

from cgsearch.graphs.structure import Structure

HEAD, TAIL, LINE = "head", "tail", "line"  # how an edge ends at a node


def connected(graph: Structure, sources: Set[int], given: Set[int]) -> set[int]:
    """The nodes that an open route reaches from the sources, found in time linear in the graph."""
    exits = ((graph.children, TAIL, HEAD), (graph.parents, HEAD, TAIL), (graph.neighbours, LINE, LINE))
    pending = [(source, TAIL) for source in sources]
    seen = set(pending)
    for node, entered in pending:
        for others, left, arrives in exits:
            collider = HEAD in (entered, left) and TAIL not in (entered, left)
            if collider == (node in given):
                fresh = {(other, arrives) for other in others[node]} - seen
                seen |= fresh
                pending += fresh
    return {node for node, _ in seen}
