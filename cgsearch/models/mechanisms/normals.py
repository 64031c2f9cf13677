"""Intervals of a standard normal variable, which is how every mechanism hands on its noise."""

from dataclasses import dataclass
from functools import cached_property
from math import pi, sqrt

import numpy as np
from scipy.special import ndtr, ndtri

from cgsearch.support.arrays import Array

FAR = 37.0  # standard deviations: the least chance that a float can hold
NARROW = 0.25  # an interval narrower than this is as good as its middle


@dataclass(frozen=True, eq=False)
class Normals:
    bounds: Array
    """The lower ones and the upper ones."""

    @classmethod
    def between(cls, bounds: Array) -> "Normals":
        return cls(np.minimum(np.maximum(bounds, -FAR), FAR))

    @cached_property
    def _tails(self) -> Array:
        """Φ of the bounds, mirrored to the side of zero where that is precise."""
        return ndtr(np.minimum(self.bounds, -self.bounds[::-1]))

    @cached_property
    def masses(self) -> Array:
        return np.maximum(self._tails[1] - self._tails[0], 1e-300)

    @cached_property
    def log_likelihood(self) -> float:
        return float(np.log(self.masses).sum())

    @cached_property
    def wide(self) -> bool:
        return bool((self.bounds[1] - self.bounds[0]).max() > NARROW)

    def boundary_term(self, power: int) -> Array:
        """(aᵏ φ(a) - bᵏ φ(b)) / (Φ(b) - Φ(a)), of which the moments on (a, b) are made."""
        terms = self._densities
        for _ in range(power):
            terms = terms * self.bounds
        return terms[0] - terms[1]

    @cached_property
    def _densities(self) -> Array:
        return np.exp(-0.5 * self.bounds**2) / (sqrt(2 * pi) * self.masses)

    @cached_property
    def means(self) -> Array:
        lower, upper = self.bounds
        return np.minimum(np.maximum(self.boundary_term(0), lower), upper) if self.wide else (lower + upper) / 2

    @cached_property
    def information(self) -> Array:
        """1 - the variance within each interval: 1 for a point, and 0 for one that says nothing."""
        return (self.means**2 - self.boundary_term(1)).clip(0, 1) if self.wide else np.ones(len(self.means))

    @property
    def sharpness(self) -> float:
        return float(self.information.mean()) if self.wide else 1.0

    def draws(self, chances: Array | None = None) -> Array:
        """A value from each interval."""
        if not self.wide:
            return self.means
        chances = even_chances(len(self.masses)) if chances is None else chances
        drawn = ndtri(self._tails[0] + chances * self.masses)
        return np.where(self.bounds.sum(axis=0) > 0, -drawn, drawn).clip(*self.bounds)


def even_chances(count: int) -> Array:
    """Multiples of the golden ratio, modulo 1: like uniform draws, but even in any stretch, and without a seed."""
    return (0.5 + np.arange(count) * (sqrt(5) - 1) / 2) % 1
