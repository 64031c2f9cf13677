"""Random effects: errors u z + e, where z is known and each group of rows draws its own u.

Each row is predicted from its group's earlier rows, so what a group shares is evidence once, and not once a row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import helmert

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.basis import coarse_basis
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.table import Rows

RATIOS = np.r_[0, np.logspace(-3, 5, 65)]  # of var u to var e
SHAPES = 2  # functions of a parent in which groups may differ
PRIOR_ROWS = 1.0, 8.0

Direction = tuple[Grouping, Array]
"""The groups, and z."""


class Design(NamedTuple):
    """How the table's design reaches one node's mechanism."""

    rows: Rows
    """Those that count."""
    groupings: tuple[Grouping, ...]
    """Of these rows."""

    def varying(self, nodes: Nodes) -> Nodes:
        """Those that vary within the groups."""
        return tuple(node for node in nodes if not any(node in grouping.traits for grouping in self.groupings))

    def directions(self, functions: Sequence[Array] = ()) -> Iterator[Direction]:
        """A shift, and a slope along each of these functions as it varies within a group."""
        for grouping in self.groupings:
            yield grouping, np.ones(len(grouping.codes))
            yield from ((grouping, values - grouping.means(values)[grouping.codes]) for values in functions)

    def shapes(self, work: Workspace, parents: Nodes) -> list[Array]:
        """Each parent's slope and bend."""
        return [row for parent in self.varying(parents) for row in coarse_basis(work, parent)[:SHAPES, self.rows]]


@cached
def design_of(work: Workspace, node: int) -> Design:
    rows = work.table.rows_of(node)
    groupings = [Grouping.of(grouping.codes[rows], grouping.traits) for grouping in work.table.groupings]
    return Design(rows, tuple(grouping for grouping in groupings if grouping.sizes.max(initial=0) > 1))


@dataclass(frozen=True)
class Carry:
    """Called, it leaves of each row what its group's earlier rows do not predict, at one variance.

    With r = var u / var e and sums over the earlier rows, a row's error is expected at z Σ z e / (Σ z² + 1 / r), with
    the variance (1 + z² / (Σ z² + 1 / r)) var e. Several effects are taken out in turn.
    """

    steps: list[tuple[Grouping, Array, Array, Array]]
    """The groups; z; the factor on Σ z e; and the standard deviation."""
    cost: float
    """The Occam factor of the ratios."""

    @classmethod
    def fit(cls, directions: Iterator[Direction], errors: Array) -> Self:
        """With each effect that is worth its Occam factor."""
        steps, cost, errors = [], 0.0, errors - errors.mean()
        for grouping, z in directions:
            ratio, gain = _likeliest_ratio(grouping, z, errors)
            if gain > (occam := log(len(grouping.sizes)) / 2):
                factor = z / (grouping.earlier(z * z) + 1 / ratio)
                steps.append((grouping, z, factor, np.sqrt(1 + z * factor)))
                errors, cost = cls(steps[-1:], 0)(errors), cost + occam
        return cls(steps, cost)

    @property
    def deviations(self) -> Array | float:
        return np.prod([step[-1] for step in self.steps], axis=0)

    def __call__(self, values: Array) -> Array:
        for grouping, *arrays in self.steps:
            z, factor, deviation = np.array(arrays, values.dtype)
            values = (values - factor * grouping.earlier(z * values)) / deviation
        return values


def _likeliest_ratio(grouping: Grouping, z: Array, errors: Array) -> tuple[float, float]:
    """r, and the nats that it gains over none."""
    weights = grouping.sums(z * z) + 1e-9
    estimates = grouping.sums(z * errors) / weights
    within = np.square(errors - z * estimates[grouping.codes]).sum()
    shares = 1 / (1 + np.outer(RATIOS, weights))
    nats = (np.log(shares).sum(axis=1) - len(errors) * np.log(within + shares @ (weights * estimates**2) + 1e-300)) / 2
    return float(RATIOS[nats.argmax()]), float(nats.max() - nats[0])


def running_surprises(grouping: Grouping, observed: Array, chances: Array) -> list[Array]:
    """For each class and row, log(seen / expected) in the group's earlier rows, steadied by few and by more rows.

    As features they play the part of u for a category.
    """
    seen, expected = grouping.earlier(observed), grouping.earlier(chances)
    priors = [rows * observed.mean(axis=1, keepdims=True) + 1e-3 for rows in PRIOR_ROWS]
    return [helmert(len(observed)) @ np.log((seen + prior) / (expected + prior)) for prior in priors]
