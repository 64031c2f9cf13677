"""Polytrees as a space: `cgsearch learn DATA --space polytree`."""

import cgsearch


class Polytrees(cgsearch.Space):
    """Arrows only, and at most one path between two nodes, whichever way its arrows point."""

    name = "polytree"
    marks = (cgsearch.NO_EDGE, cgsearch.FORWARD, cgsearch.BACKWARD)
    hereditary = True

    def contains(self, graph: cgsearch.Structure) -> bool:
        """A forest has as many edges as nodes, less one for each tree."""
        unseen, trees = set(range(graph.size)), 0
        while unseen:
            unseen -= cgsearch.reach([unseen.pop()], graph.parents, graph.children)
            trees += 1
        return graph.edge_count == graph.size - trees


@cgsearch.hookimpl
def cgsearch_spaces() -> dict[str, type]:
    return {"polytree": Polytrees}
