"""How the noises of one connected set go together: a Gaussian copula whose Markov graph is the set's links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cgsearch.graphs.structure import Component, Nodes, Pair
from cgsearch.models.covariance import fit_precision
from cgsearch.models.joint import SHRINK
from cgsearch.models.mechanisms import Mechanism
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.support.arrays import Array
from cgsearch.support.storing import Stored
from cgsearch.tables.table import Table


@dataclass(frozen=True, eq=False)
class Dependence:
    """Standard normal noises z = L e, for independent e and a lower triangular L. The coarsest nodes come last."""

    nodes: Nodes
    links: tuple[Pair, ...]
    mixing: Stored
    """L."""

    @classmethod
    def fit(cls, table: Table, component: Component, mechanisms: Mapping[int, Mechanism]) -> Self:
        """Cells blur a correlation by their sharpness, which is undone. Only rows that count for both nodes count."""
        normals = {family.node: mechanisms[family.node].noise(table.values) for family in component.families}
        nodes = sorted(normals, key=lambda node: -round(normals[node].sharpness, 5))
        counted = np.ones((len(nodes), table.rows)) if table.weights is None else 1.0 * table.weights[:, nodes].T
        means = np.array([normals[node].means for node in nodes]) * counted
        squares = (means * means) @ counted.T + 1e-9
        sharpness = np.sqrt([normals[node].sharpness for node in nodes])
        sample = (means @ means.T / np.sqrt(squares * squares.T) / np.outer(sharpness, sharpness)).clip(-1, 1)
        np.fill_diagonal(sample, 1)
        lift = max(1 - SHRINK - np.linalg.eigvalsh(sample)[0], 0)
        links = [(nodes.index(a), nodes.index(b)) for a, b in component.links]
        precision = fit_precision((sample + lift * np.eye(len(nodes))) / (1 + lift), links, tolerance=1e-6)
        return cls(tuple(nodes), component.links, np.linalg.cholesky(np.linalg.inv(precision)))

    def weigh(self, normals: Sequence[Normals]) -> tuple[Array, Array]:
        """The expected noises, and each row's log chance of these intervals: each given the earlier ones' means."""
        chances = np.zeros(len(normals[0].masses))
        innovations = np.zeros((len(normals), len(chances)))
        for place, (row, own) in enumerate(zip(self.mixing, normals, strict=True)):
            given = Normals.between((own.bounds - row @ innovations) / row[place])
            innovations[place], chances = given.means, chances + np.log(given.masses)
        return self.mixing @ innovations, chances
