"""A graph's mechanisms and the dependence of their noises, on numbered nodes. Rows are arrays of all the columns."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Annotated, Self

import numpy as np
from numpy.random import Generator

from cgsearch.graphs.structure import Nodes, Pair, Structure, reach
from cgsearch.models.dependence import Dependence
from cgsearch.models.joint import Shifted, jointly_fitted
from cgsearch.models.links import Linked
from cgsearch.models.mechanisms import Mechanism, fit_mechanism
from cgsearch.models.mechanisms.categories import Categorical
from cgsearch.models.mechanisms.normals import FAR, Normals
from cgsearch.models.mechanisms.numbers import Numeric
from cgsearch.models.mechanisms.regimes import InRegimes
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.support.storing import stored_as

Setting = Mapping[int, float | Array]
"""The values that some nodes are set to: one for all rows, or one for each."""


@dataclass(frozen=True, eq=False)
class Equations:
    parents: tuple[Nodes, ...]
    mechanisms: tuple[Annotated[Mechanism | None, stored_as(Numeric | Categorical | InRegimes | Shifted | None)], ...]
    """None for an input, whose values must be given."""
    dependences: tuple[Dependence, ...]
    """One for each connected set of noises."""

    @classmethod
    def fit(cls, work: Workspace, graph: Structure) -> Self:
        nodes = [node for node in range(graph.size) if node not in work.table.inputs]
        mechanisms: dict[int, Mechanism] = {node: fit_mechanism(work, graph.family(node)) for node in nodes}
        dependences = []
        for component in graph.components(nodes):
            for family, teachers in Linked.of(graph, component).teachers().items():
                mechanisms[family.node] = jointly_fitted(work, family, teachers)
            dependences.append(Dependence.fit(work.table, component, mechanisms))
        return cls(graph.parents, tuple(map(mechanisms.get, range(graph.size))), tuple(dependences))

    def sample(self, count: int, rng: Generator, do: Setting) -> Array:
        """A node that is set loses its parents and its noise. The other noises keep their joint distribution."""
        everything = set(range(len(self.parents)))
        return self.propagate(np.zeros((count, len(self.parents))), self.noises(count, rng), do, everything)

    def noises(self, count: int, rng: Generator) -> Array:
        noises = rng.standard_normal((len(self.parents), count))
        for dependence in self.dependences:
            noises[list(dependence.nodes)] = dependence.mixing @ noises[list(dependence.nodes)]
        return noises

    def counterfactual(self, rows: Array, do: Setting) -> Array:
        """Each row with the noises that it had. Where a value allows an interval of them, their mean is taken."""
        return self.propagate(rows, self.expected_noises(rows), do, self.downstream(do))

    def expected_noises(self, rows: Array) -> Array:
        noises = np.zeros(rows.shape[::-1])
        for nodes, expected, _ in self.abduct(rows):
            noises[list(nodes)] = expected
        return noises

    def downstream(self, nodes: Iterable[int]) -> set[int]:
        return reach(nodes, Structure.of(len(self.parents), self.arrows).children)

    def log_likelihood(self, rows: Array) -> Array:
        """Of each row, given its inputs."""
        total = sum((chances for _, _, chances in self.abduct(rows)), np.zeros(len(rows)))
        for mechanism in filter(None, self.mechanisms):
            total += mechanism.log_unit(rows)
        return total

    def propagate(
        self, rows: Array, noises: Array, do: Setting, changed: set[int], limits: Array | None = None
    ) -> Array:
        """The rows with the `changed` nodes computed anew, in causal order, within any lower and upper `limits`."""
        rows = np.array(rows, float, order="F")
        for node in self.order:
            if node in do:
                rows[:, node] = do[node]
            elif node in changed and (mechanism := self.mechanisms[node]):
                rows[:, node] = mechanism.value(rows, noises[node])
                if limits is not None:
                    rows[:, node] = rows[:, node].clip(*limits[:, node])
        return rows

    @property
    def order(self) -> list[int]:
        """The nodes, each after its parents."""
        return list(TopologicalSorter(dict(enumerate(self.parents))).static_order())

    @property
    def arrows(self) -> list[Pair]:
        return [(parent, node) for node, parents in enumerate(self.parents) for parent in parents]

    def abduct(
        self, rows: Array, nodes: set[int] | None = None, counts: Array | None = None
    ) -> Iterator[tuple[Nodes, Array, Array]]:
        """For each connected set: its nodes, their expected noises, and the log chance of their intervals.

        With `nodes`, only for the sets that hold one. Where `counts` is false, a cell allows any noise.
        """
        nodes = set(range(len(self.parents))) if nodes is None else nodes
        dependences = [dependence for dependence in self.dependences if not nodes.isdisjoint(dependence.nodes)]
        wanted = sorted(nodes.union(*(dependence.nodes for dependence in dependences)))
        normals = {node: mechanism.noise(rows) for node in wanted if (mechanism := self.mechanisms[node])}
        if counts is not None:
            normals = {n: Normals(np.where(counts[:, n], own.bounds, [[-FAR], [FAR]])) for n, own in normals.items()}
        for dependence in dependences:
            yield dependence.nodes, *dependence.weigh([normals.pop(node) for node in dependence.nodes])
        for node, own in normals.items():
            yield (node,), own.means, np.log(own.masses)
