"""The three built-in spaces."""

from collections.abc import Sequence

from cgsearch.graphs.spaces.base import Space
from cgsearch.graphs.spaces.counting import count_chain_graphs, count_dags, count_undirected
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Nodes, Structure, reach


class AcyclicMixedGraphs(Space):
    """aADMGs: no directed cycle, and undirected edges anywhere, also beside an arrow (a "bow")."""

    name = "aadmg"
    marks = (*Space.marks, LINK, FORWARD | LINK, BACKWARD | LINK)
    hereditary = True

    def contains(self, graph: Structure) -> bool:
        return _is_layered(graph, ((),) * graph.size)

    def admits(self, graph: Structure, move: Move) -> bool:
        a, b, marks = move
        if not marks & ~LINK:
            return True
        cause, effect = (a, b) if marks & FORWARD else (b, a)
        return not (graph.children[effect] and _has_detour(cause, effect, graph.parents))

    def count(self, size: int) -> int:
        return count_dags(size) * count_undirected(size)

    def stages(self) -> tuple[Space, ...]:
        return (Dags(),)


class Dags(AcyclicMixedGraphs):
    """Directed acyclic graphs: arrows only, and no directed cycle."""

    name = "dag"
    marks = Space.marks

    def contains(self, graph: Structure) -> bool:
        return not any(graph.neighbours) and super().contains(graph)

    def count(self, size: int) -> int:
        return count_dags(size)

    def stages(self) -> tuple[Space, ...]:
        return ()


class BowFreeGraphs(AcyclicMixedGraphs):
    """aADMGs with one edge a pair at most: the chain graphs, and those that lie between them."""

    name = "bow-free"
    marks = (*Space.marks, LINK)


class ChainGraphs(Space):
    """AMP chain graphs: one edge a pair at most, and no cycle along arrows and undirected edges that has an arrow."""

    name = "cg"
    marks = (*Space.marks, LINK)
    hereditary = True

    def contains(self, graph: Structure) -> bool:
        return _is_layered(graph, graph.neighbours)

    def admits(self, graph: Structure, move: Move) -> bool:
        a, b, marks = move
        if not marks:
            return True
        back = graph.parents, graph.neighbours
        if marks != LINK:
            return not (_has_detour(a, b, *back) if marks == FORWARD else _has_detour(b, a, *back))
        if graph.neighbours[a] and b in reach([a], graph.neighbours):
            return True
        return not (_has_detour(a, b, *back) or _has_detour(b, a, *back))

    def count(self, size: int) -> int:
        return count_chain_graphs(size)

    def stages(self) -> tuple[Space, ...]:
        return Dags(), BowFreeGraphs()


def _has_detour(start: int, goal: int, *steps: Sequence[Nodes]) -> bool:
    """Whether the steps lead from start to goal by way of another node."""
    pending, seen = [start], {start}
    for node in pending:
        for step in steps:
            for other in step[node]:
                if other == goal:
                    if node != start:
                        return True
                elif other not in seen:
                    seen.add(other)
                    pending.append(other)
    return False


def _is_layered(graph: Structure, ties: Sequence[Nodes]) -> bool:
    """Whether the sets that `ties` connect have an order in which every arrow leads to a later set (Kahn 1962)."""
    groups: dict[int, set[int]] = {}
    leader = [-1] * graph.size
    for node in range(graph.size):
        if leader[node] < 0:
            groups[node] = reach([node], ties) if ties[node] else {node}
            for member in groups[node]:
                leader[member] = node
    waiting = [0] * graph.size
    for node, parents in enumerate(graph.parents):
        waiting[leader[node]] += len(parents)
    ready = [group for group in groups if not waiting[group]]
    for group in ready:
        for member in groups[group]:
            for child in graph.children[member]:
                waiting[leader[child]] -= 1
                if not waiting[leader[child]]:
                    ready.append(leader[child])
    return len(ready) == len(groups)
