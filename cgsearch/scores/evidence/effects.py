"""Random effects: errors u z + e, where z is known and each group of rows draws its own u."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.basis import coarse_basis
from cgsearch.models.workspace import Workspace
from cgsearch.scores.evidence.density import gaussian_likelihood
from cgsearch.support.arrays import Array
from cgsearch.tables.grouping import Grouping

RATIOS = np.r_[0, np.logspace(-3, 5, 65)]  # of var u to var e
SHAPES = 2  # functions of a parent in which groups may differ
LEAST_VARIED = 0.05  # the part of such a function's spread that must lie within groups
PRICE = 4.0  # of an effect's variance; one that gains less is as good as absent


class Direction(NamedTuple):
    grouping: Grouping
    values: Array | None = None
    """z; None for a shift, whose u may have any mean."""

    def sums(self, errors: Array) -> Array:
        """Σ z e in each group, along the last axis."""
        return self.grouping.sums(errors if self.values is None else errors * self.values)

    def spread(self, amounts: Array) -> Array:
        """u z, for one u a group."""
        rows = amounts[..., self.grouping.codes]
        return rows if self.values is None else rows * self.values


def directions(work: Workspace, grouping: Grouping, parents: Nodes) -> Iterator[Direction]:
    """A shift, and then each parent's slope and bend, orthogonal to the shift and each other within every group."""
    yield Direction(grouping)
    for parent in parents:
        done = [np.ones(work.table.rows)]
        for function in coarse_basis(work, parent)[:SHAPES].astype(float):
            for other in done:
                overlap = grouping.sums(function * other) / (grouping.sums(other * other) + 1e-9)
                function = function - overlap[grouping.codes] * other
            if function.std() > LEAST_VARIED:
                done.append(function)
                yield Direction(grouping, function.astype(np.float32))


@dataclass(frozen=True)
class Effect:
    """Called, it makes errors independent: of a group's estimate of u it keeps 1/√(1 + Σ z² var u / var e)."""

    direction: Direction
    weights: Array
    """Σ z² in each group."""
    kept: Array

    @classmethod
    def fit(cls, direction: Direction, errors: Array) -> Self:
        """That with the most likely ratio of variances."""
        weights = direction.grouping.sizes if direction.values is None else direction.sums(direction.values) + 1e-9
        estimates = direction.sums(errors) / weights
        within = np.square(errors - direction.spread(estimates)).sum()
        shares = 1 / (1 + np.outer(RATIOS, weights))
        centres = shares @ (weights * estimates) / (shares @ weights) * (direction.values is None)
        between = (shares * (estimates - centres[:, None]) ** 2) @ weights
        nats = np.log(shares).sum(axis=1) - len(errors) * np.log(within + between + 1e-300)
        return cls(direction, weights, np.sqrt(shares[nats.argmax()]))

    @property
    def log_jacobian(self) -> float:
        return float(np.log(self.kept).sum())

    def __call__(self, values: Array) -> Array:
        centre, estimates = self._estimates(values)
        return values - self.direction.spread((centre + (1 - self.kept) * estimates).astype(values.dtype))

    def amounts(self, errors: Array) -> Array:
        """Each group's u, shrunk where its rows say less about it than a usual group's do."""
        trust = 1 - self.kept**2 + 1e-9 * self.weights
        return self._estimates(errors)[1] * np.minimum(trust / np.median(trust), 1)

    def _estimates(self, values: Array) -> tuple[Array, Array]:
        """The mean of u, and each group's least-squares estimate less that."""
        estimates, precisions = self.direction.sums(values) / self.weights, self.weights * self.kept**2
        centre = (estimates @ precisions / precisions.sum())[..., None] * (self.direction.values is None)
        return centre, estimates - centre


@dataclass(frozen=True)
class Effects:
    """All the random effects in some errors. Called, it takes them out in turn."""

    steps: list[Effect]
    used: list[Effect]
    """One for each direction that has an effect."""
    errors: Array
    """With the effects taken out."""
    cost: float
    """The price of the effects, less the log Jacobian."""

    @classmethod
    def fit(cls, options: Sequence[Direction], errors: Array, choose: bool = True) -> Self:
        """With `choose`, only the slopes that are worth their price."""
        used, cost = [], 0.0
        for direction in options:
            effect = Effect.fit(direction, errors)
            left = effect(errors)
            gain = gaussian_likelihood(left) - gaussian_likelihood(errors) + effect.log_jacobian
            if direction.values is None or gain > PRICE or not choose:
                used.append(effect)
                errors, cost = left, cost + min(max(gain, 0), PRICE)
        steps = used.copy()
        for first in used[:-1]:  # it was fitted while the later effects still passed for e
            steps.append(Effect.fit(first.direction, errors))
            errors = steps[-1](errors)
        return cls(steps, used, errors, cost - sum(step.log_jacobian for step in steps))

    @property
    def nats(self) -> float:
        return gaussian_likelihood(self.errors) - self.cost

    def __call__(self, values: Array) -> Array:
        return reduce(lambda left, step: step(left), self.steps, values)
