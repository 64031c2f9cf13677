"""Rows that come in groups. What a group's rows share is evidence once, and not once for each row.

A trait is scored on a table with one row for each group. Any other column gets a random effect u for each group:

    x = f(parents that vary within groups) + h(parents that are traits) + u + e.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from cgsearch.arrays import Array, tame
from cgsearch.grouping import Grouping
from cgsearch.regressors.basis import coarse_basis
from cgsearch.scores.evidence.density import gaussian_likelihood
from cgsearch.scores.evidence.targets import Target
from cgsearch.structure import Nodes
from cgsearch.table import Table
from cgsearch.workspace import Workspace, cached

RATIOS = np.r_[0, np.logspace(-3, 5, 65)]  # of var u to var e
FITS = 2
SHAPES = 2
SLOPE_PRICE = 4.0
LEAST_VARIED = 0.05  # the part of a parent's spread that must lie within groups, for each to have its own slope
PRIOR_ROWS = 1.0, 8.0


@cached
def by_group(work: Workspace, grouping: Grouping) -> Workspace:
    return Workspace(work.table.by_group(grouping), work.regressor, work.seed, work.cache)


def varying(table: Table, nodes: Nodes) -> Nodes:
    """Those that are not traits."""
    return tuple(node for node in nodes if not table.grouping_of(node)) if table.groupings else nodes


@dataclass(frozen=True)
class Effect:
    """Errors u z + e, where z is known and each group draws its own u.

    Called, it makes such errors independent: of a group's estimate of u it keeps 1/√(1 + Σ z² var u / var e).
    """

    grouping: Grouping
    direction: Array
    """z: ones for a shift."""
    weights: Array
    """Σ z² in each group."""
    kept: Array
    """For each group. Their product is the Jacobian."""

    @classmethod
    def fit(cls, grouping: Grouping, errors: Array, direction: Array | None = None) -> Self:
        """That with the most likely ratio of variances."""
        direction = np.ones(len(errors), np.float32) if direction is None else direction
        weights = grouping.sums(direction * direction) + 1e-9
        estimates = grouping.sums(errors * direction) / weights
        within = np.square(errors - estimates[grouping.codes] * direction).sum()
        shares = 1 / (1 + np.outer(RATIOS, weights))
        centres = shares @ (weights * estimates) / (shares @ weights)
        between = (shares * (estimates - centres[:, None]) ** 2) @ weights
        nats = np.log(shares).sum(axis=1) - len(errors) * np.log(within + between + 1e-300)
        return cls(grouping, direction, weights, np.sqrt(shares[nats.argmax()]))

    def estimates(self, values: Array) -> tuple[Array, Array]:
        """The mean of u, and each group's own least-squares estimate less that."""
        estimates, precisions = self.grouping.sums(values * self.direction) / self.weights, self.weights * self.kept**2
        centre = (estimates @ precisions / precisions.sum())[..., None]
        return centre, estimates - centre

    def spread(self, amounts: Array) -> Array:
        """u z, for one u a group."""
        return amounts[..., self.grouping.codes] * self.direction

    def __call__(self, values: Array) -> Array:
        centre, estimates = self.estimates(values)
        return values - self.spread((centre + (1 - self.kept) * estimates).astype(values.dtype))

    def gain(self, errors: Array) -> float:
        """In nats, over errors that are independent as they stand."""
        return gaussian_likelihood(self(errors)) + float(np.log(self.kept).sum()) - gaussian_likelihood(errors)


def without_groups(work: Workspace, target: Target, parents: Nodes) -> Target:
    """The target f + e, in which rows are independent. Its Jacobian pays for all that was taken out."""
    values, nats, inner = target.values, target.log_jacobian, varying(work.table, parents)
    for grouping in work.table.groupings:
        errors = values
        for _ in range(FITS if inner else 0):
            fit = work.regressor.fit_weighted(work, values, inner, Effect.fit(grouping, errors))
            errors = (fit or work.regress(values, inner)).errors
        fitted = values - errors
        for direction in directions(work, grouping, inner):
            effect, price = Effect.fit(grouping, errors, direction), 0.0 if direction is None else SLOPE_PRICE
            if direction is None or effect.gain(errors) > price:
                predicted, cost = predict_groups(work, grouping, _steadied(effect, errors), parents)
                errors = errors - effect.spread(predicted)
                effect = Effect.fit(grouping, errors, direction)
                errors, nats = effect(errors), nats + float(np.log(effect.kept).sum()) - cost - price
        values = fitted + errors
    return Target(values - values.mean(), nats, target.dither)


def _steadied(effect: Effect, errors: Array) -> Array:
    """Each group's u, shrunk where its rows say far less about it than a usual group's do."""
    trust = 1 - effect.kept**2 + 1e-9 * effect.weights
    return effect.estimates(errors)[1] * np.minimum(trust / np.median(trust), 1)


def predict_groups(work: Workspace, grouping: Grouping, amounts: Array, parents: Nodes) -> tuple[Array, float]:
    """h: what the traits among the parents predict of one number a group, and the cost of that fit."""
    amounts = tame(amounts)
    left, cost = by_group(work, grouping).regress(amounts, tuple(p for p in parents if p in grouping.traits))
    return amounts - left, cost


def directions(work: Workspace, grouping: Grouping, parents: Nodes) -> Iterator[Array | None]:
    """A shift, and then each parent's slope and bend, orthogonal to the shift and each other within every group."""
    yield None
    for parent in parents:
        done = [np.ones(work.table.rows)]
        for function in coarse_basis(work, parent)[:SHAPES].astype(float):
            for other in done:
                overlap = grouping.sums(function * other) / (grouping.sums(other * other) + 1e-9)
                function = function - overlap[grouping.codes] * other
            if function.std() > LEAST_VARIED:
                done.append(function)
                yield function


def running_surprises(grouping: Grouping, observed: Array, chances: Array) -> list[Array]:
    """For each class and row, log(seen / expected) in the group's earlier rows, steadied by few and by more rows.

    As features they play the part of u for a category, and the likelihood stays one of rows not yet seen.
    """
    seen, expected = grouping.earlier(observed), grouping.earlier(chances)
    priors = [rows * observed.mean(axis=1, keepdims=True) + 1e-3 for rows in PRIOR_ROWS]
    logs = [np.log((seen + prior) / (expected + prior)) for prior in priors]
    return [(log - log.mean(axis=0))[len(log) == 2 :] for log in logs]
