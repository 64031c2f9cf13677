"""Rising maps made of straight pieces."""

from dataclasses import dataclass

import numpy as np

from cgsearch.support.arrays import Array
from cgsearch.support.storing import Stored

WIDEST_GAP = 0.5  # of the bulk's span


@dataclass(frozen=True, eq=False)
class Ramp:
    """The line through the knots (x, y), which runs on straight past both ends."""

    xs: Stored
    ys: Stored

    def __call__(self, values: Array) -> Array:
        pieces = self._pieces(values)
        return self.ys[pieces] + (values - self.xs[pieces]) * self._slopes()[pieces]

    def slope(self, values: Array) -> Array:
        return self._slopes()[self._pieces(values)]

    @property
    def inverse(self) -> "Ramp":
        return Ramp(self.ys, self.xs)

    def standardising(self, values: Array) -> "Ramp":
        """Shifted and scaled, so that it gives these values mean 0 and standard deviation 1."""
        mapped = self(values)
        return Ramp(self.xs, (self.ys - mapped.mean()) / (mapped.std() or 1.0))

    def _pieces(self, values: Array) -> Array:
        return self.xs[1:-1].searchsorted(values)

    def _slopes(self) -> Array:
        return (self.ys[1:] - self.ys[:-1]) / (self.xs[1:] - self.xs[:-1])


def taming(values: Array) -> Ramp:
    """The map that pulls in wild values, in their order, and leaves the others as they are.

    The bulk is the central 80% of the rows and of the distinct values. Outside it, no gap between neighbouring values
    stays wider than half its span. So a long tail without gaps is left as it is.
    """
    ordered = np.sort(values).astype(float)
    distinct = ordered[np.r_[True, ordered[1:] > ordered[:-1]]]
    ends = [(x[k], x[-1 - k]) for x in (ordered, distinct) if len(x) > 3 * (k := 1 + len(x) // 10)]
    low, high = (np.min(ends), np.max(ends)) if ends else (0, 0)
    if low == high:
        knots = np.array([ordered[0], ordered[-1] if len(distinct) > 1 else ordered[0] + abs(ordered[0]) + 1])
        return Ramp(knots, knots)
    widest = WIDEST_GAP * (high - low)
    wide = np.flatnonzero((np.diff(distinct) > widest) & ((distinct[:-1] < low) | (distinct[1:] > high)))
    knots = np.unique(np.r_[low, high, distinct[wide], distinct[wide + 1]])
    places = np.r_[0, np.where(np.isin(knots[:-1], distinct[wide]), widest, np.diff(knots)).cumsum()]
    return Ramp(knots, places - places[knots.searchsorted(low)] + low)


def tame(values: Array) -> Array:
    """A vector with its wild values pulled in."""
    ramp = taming(values)
    return values if len(ramp.xs) == 2 else ramp(values)
