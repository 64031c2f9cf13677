"""The scales on which a column of numbers may be fitted, and the interval that each value stands for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from cgsearch.models.mechanisms.noise import fit_noise, parameter_cost
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array
from cgsearch.support.ramps import Ramp, taming
from cgsearch.support.storing import Stored

FINEST = 0.01  # of the central half's span: no value is taken as more exact, so an exact relation has a finite score
COMMON = 1 / 200  # the share of rows from which a value has a cell of its own
HEAP = 1 / 50  # and from which an ordinal warp gives it a chance of its own
FREEDOM = 30.0  # nats: the prior odds against an effect that adds to a curve only once it is bent to a Gaussian
SKEWED = 1.0  # the skewness from which a logarithm is tried
QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])  # the knots of an ordinal warp, beside the heaps' edges
OPEN = 1e4  # standard deviations, for a cell without an end


@dataclass(frozen=True, eq=False)
class Cells:
    """A common value stands for all that is nearer to it than to another, and at either end for all beyond."""

    common: Stored
    edges: Stored
    """The lower and the upper edges of their cells. An open end is written as the value itself."""
    step: float
    """What the column is rounded to: the width of the other values' cells."""

    def find(self, values: Array) -> tuple[Array, Array]:
        """Which values are common, and their places in `common`."""
        found = np.isin(values, self.common)
        return found, self.common.searchsorted(values[found])


@dataclass(frozen=True, eq=False)
class Warp:
    """A rising map g from a column, or from its logarithm, to values of about unit variance."""

    ramp: Ramp
    cells: Cells
    finest: float
    floor: float | None = None
    """With a logarithm, the least value that it is taken of."""

    def __call__(self, values: Array) -> Array:
        return self.ramp(values if self.floor is None else np.log(np.maximum(values, self.floor)))

    def intervals(self, values: Array) -> tuple[Array, Array]:
        """The bounds of each value's cell under g, and what turns its log chance into a log density."""
        if self.floor is None:
            slopes = self.ramp.slope(values)
        else:
            slopes = self.ramp.slope(np.log(lifted := np.maximum(values, self.floor))) / lifted
        widths = np.maximum(slopes * self.cells.step, self.finest)
        bounds, units = self(values) + np.outer([-0.5, 0.5], widths), np.log(slopes / widths)
        found, places = self.cells.find(values)
        bounds[:, found], units[found] = self._common_bounds()[:, places], 0
        return bounds, units

    def inverse(self, warped: Array) -> Array:
        """The values whose cells these fall in."""
        values, cells = self.ramp.inverse(warped), self.cells
        if self.floor is not None:
            values = np.exp(np.minimum(values, 700))
        if not len(cells.common):
            return values
        lower, upper = self._common_bounds()
        places = np.minimum(upper.searchsorted(warped), len(upper) - 1)
        return np.where((lower[places] <= warped) & (warped <= upper[places]), cells.common[places], values)

    def _common_bounds(self) -> Array:
        edges, common = self.cells.edges.reshape(2, -1), self.cells.common
        return np.where(edges == common, [[-OPEN], [OPEN]], self(edges))


class Target(NamedTuple):
    """A column under one warp, on the rows that count."""

    warp: Warp
    values: Array
    bounds: Array
    nats: float
    """Σ log unit, less the warp's own Occam factor."""
    alone: float | None = None
    """For a free warp, the evidence without parents. Its errors are Gaussian, since it has spent their shape."""
    freedom: float = 0.0
    """What it pays where a parent is a number. A category as an effect is as free, and pays nothing."""


@cached
def targets(work: Workspace, node: int) -> tuple[Target, ...]:
    """The column as it is; its logarithm, if it is skewed and not negative; and a free warp, if neither is Gaussian.

    The free warp turns the column's own distribution into a Gaussian. Without it a parent would blur the column's heaps
    and modes, so that any irregular column would pass for a cause. That distribution is a kernel density, or else that
    of an ordinal probit, which puts the edges of the heaps and some quantiles at their normal scores.
    """
    column = work.table.column(node)[work.table.rows_of(node)]
    distinct, counts = np.unique(column, return_counts=True)
    edges = np.r_[distinct[0], (distinct[1:] + distinct[:-1]) / 2, distinct[-1]]
    common = np.flatnonzero(counts >= max(3, COMMON * len(column)))
    step = float(np.diff(distinct).min()) if len(distinct) > 1 else 0.0
    cells = Cells(distinct[common], np.array([edges[common], edges[common + 1]]), step)

    def target(ramp: Ramp, floor: float | None = None, cost: float = 0.0) -> Target:
        values = Warp(ramp, cells, 0, floor)(column)
        low, high = np.quantile(np.unique(values), [0.25, 0.75])
        warp = Warp(ramp, cells, FINEST * min(float(high - low) or 1.0, 1.0), floor)
        bounds, units = warp.intervals(column)
        return Target(warp, values, bounds, float(units.sum()) - cost)

    found = [target(taming(column).standardising(column))]
    if len(distinct) < 3:
        return tuple(found)
    if distinct[0] >= 0 and np.mean(found[0].values ** 3) > SKEWED:
        floor = float(distinct[0] or distinct[1] / 4)
        logs = np.log(np.maximum(column, floor))
        found.append(target(taming(logs).standardising(logs), floor / 2 if distinct[0] else floor))
    rivals = found.copy()
    if len(common):
        shares = np.r_[counts[0] / 2, counts.cumsum()[:-1], len(column) - counts[-1] / 2] / len(column)
        heaps = np.flatnonzero(counts >= max(3, HEAP * len(column)))
        knots = np.unique(np.r_[0, len(distinct), heaps, heaps + 1, shares[:-1].searchsorted(QUANTILES)])
        cost = parameter_cost(max(len(knots) - 4, 0), len(column))
        rivals.append(target(Ramp(edges[knots], ndtri(shares[knots])), cost=cost))
    fits = [fit_noise(rival.values, rival.bounds) for rival in rivals]
    evidence = [round(rival.nats + fit.nats, 6) for rival, fit in zip(rivals, fits, strict=True)]
    alone = max(evidence)
    place = evidence.index(alone)
    best, noise, ordinal = rivals[place], fits[place].noise, place == len(found)
    if noise.table is None:
        return (*found, best) if ordinal else tuple(found)
    free = target(Ramp(best.warp.ramp.inverse(noise.inverse(noise.table)), noise.table), best.warp.floor)
    nats = alone - fit_noise(free.values, free.bounds, shaped=False).nats
    return *found, free._replace(nats=nats, alone=alone, freedom=0.0 if ordinal else FREEDOM)
