"""The three built-in spaces."""

from graphlib import CycleError, TopologicalSorter

from cgsearch.spaces.base import Space
from cgsearch.structure import BACKWARD, FORWARD, LINK, Move, Structure, reach


class AcyclicMixedGraphs(Space):
    """aADMGs: no directed cycle, and undirected edges anywhere, also beside an arrow (a "bow")."""

    name = "aadmg"
    marks = (*Space.marks, LINK, FORWARD | LINK, BACKWARD | LINK)

    def contains(self, graph: Structure) -> bool:
        return _is_acyclic(dict(enumerate(graph.parents)))

    def admits(self, graph: Structure, move: Move) -> bool:
        if not move.marks & ~LINK:
            return True
        cause, effect = (move.a, move.b) if move.marks & FORWARD else (move.b, move.a)
        return effect not in reach([parent for parent in graph.parents[cause] if parent != effect], graph.parents)

    def stages(self) -> tuple[Space, ...]:
        return (Dags(),)


class Dags(AcyclicMixedGraphs):
    """Directed acyclic graphs: arrows only, and no directed cycle."""

    name = "dag"
    marks = Space.marks

    def contains(self, graph: Structure) -> bool:
        return not any(graph.neighbours) and super().contains(graph)

    def stages(self) -> tuple[Space, ...]:
        return ()


class ChainGraphs(Space):
    """AMP chain graphs: one edge a pair at most, and no cycle along arrows and undirected edges that has an arrow."""

    name = "cg"
    marks = (*Space.marks, LINK)

    def contains(self, graph: Structure) -> bool:
        leader = list(range(graph.size))
        for component in graph.components(range(graph.size)):
            for node, _ in component.families:
                leader[node] = component.families[0].node
        before: dict[int, tuple[int, ...]] = {}
        for cause, effect in graph.arrows:
            before[leader[effect]] = (*before.get(leader[effect], ()), leader[cause])
        return _is_acyclic(before)

    def admits(self, graph: Structure, move: Move) -> bool:
        a, b, marks = move
        if not marks:
            return True
        if graph.marks(a, b):
            graph = graph.apply(Move(a, b, 0))
        if marks == LINK and b in reach([a], graph.neighbours):
            return True
        if marks != BACKWARD and b in reach([a], graph.parents, graph.neighbours):
            return False
        return marks == FORWARD or a not in reach([b], graph.parents, graph.neighbours)

    def stages(self) -> tuple[Space, ...]:
        return Dags(), AcyclicMixedGraphs()


def _is_acyclic(predecessors: dict[int, tuple[int, ...]]) -> bool:
    try:
        TopologicalSorter(predecessors).prepare()
    except CycleError:
        return False
    return True
