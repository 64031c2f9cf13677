"""The mechanism of a column of numbers: g(x) = f(parents) + s(parents) e, seen through the column's cells."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.functions import Sum
from cgsearch.models.mechanisms.base import Fitted, Mechanism, at_levels
from cgsearch.models.mechanisms.groups import design_of
from cgsearch.models.mechanisms.noise import Noise, fit_noise
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.mechanisms.spreads import Spread
from cgsearch.models.mechanisms.tilts import Tilt, fit_tilt
from cgsearch.models.mechanisms.trials import best_trial
from cgsearch.models.mechanisms.warps import Warp, targets
from cgsearch.models.regressors.base import Predictor
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.support.storing import stored_as

CURVED = 12.0  # nats


@dataclass(frozen=True, eq=False)
class Numeric:
    node: int
    warp: Warp
    mean: Annotated[Callable[[Array], Array], stored_as(Sum)]
    spread: Spread | None
    errors: Noise
    tilts: tuple[Tilt, ...] = ()

    def value(self, rows: Array, noise: Array) -> Array:
        for tilt in reversed(self.tilts):
            noise = tilt(rows[:, tilt.node], noise, inverse=True)
        mean, spread = self._place(rows)
        return self.warp.inverse(mean + spread * self.errors.inverse(noise))

    def noise(self, rows: Array) -> Normals:
        normals = Normals.between(self.errors(self.error_bounds(rows)))
        for tilt in self.tilts:
            normals = Normals.between(tilt(rows[:, tilt.node], normals.bounds))
        return normals

    def error_bounds(self, rows: Array) -> Array:
        mean, spread = self._place(rows)
        return (self.warp.intervals(rows[:, self.node])[0] - mean) / spread

    def log_unit(self, rows: Array) -> Array:
        return self.warp.intervals(rows[:, self.node])[1]

    def _place(self, rows: Array) -> tuple[Array, Array | float]:
        mean = self.mean(rows)
        return mean, self.spread(rows, mean) if self.spread else 1.0


def fit_numbers(work: Workspace, family: Family) -> tuple[Mechanism, Fitted]:
    """The best trial, with a tilt for each categorical parent where that pays."""
    table, design = work.table, design_of(work, family.node)
    work.cache.counts["fits"] += bool(family.parents)
    options = targets(work, family.node)
    best = best_trial(work, design, family, options)
    nats, normals, tilts = best.nats, best.noise.normals, list[Tilt]()
    for parent in design.varying(family.parents):
        levels = len(table.levels[parent])
        if levels and (found := fit_tilt(parent, table.column(parent)[design.rows], levels, normals)):
            tilt, tilted, cost = found
            nats += tilted.log_likelihood - normals.log_likelihood - cost
            tilts.append(tilt)
            normals = tilted
    target = next(option for option in options if option.warp is best.target.warp)  # with any random effects left in
    solution = best.mean.solution
    mean = solution.function if solution else Predictor(work, family.parents, design.rows, target.values)
    spread = best.spread and best.spread.spread
    mechanism = Numeric(family.node, target.warp, mean, spread, best.noise.noise, tuple(tilts))
    shared, ridges = normals.means, None
    if design.groupings:  # a new row comes from a new group, so its error holds the random effects too
        fitted = solution.unwhitened(design.rows) if solution else best.mean.fitted
        shared = target.values - fitted
        mechanism = Numeric(family.node, target.warp, mean, None, fit_noise(shared, target.bounds - fitted).noise)
    elif solution:
        ridges = solution.ridge.ridges / (solution.ridge.variance * best.information)
    curved = not solution or solution.bend > CURVED
    scores = at_levels(table, family.node, normals.means, shared)
    return mechanism, Fitted(nats, normals.bounds.astype(np.float32), normals.sharpness, scores, curved, ridges)
