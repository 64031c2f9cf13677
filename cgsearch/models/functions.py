"""Fitted functions as plain data. Each takes rows of a whole table, and reads the columns that it needs."""

from dataclasses import dataclass

import numpy as np

from cgsearch.support.arrays import Array
from cgsearch.support.ramps import Ramp
from cgsearch.support.storing import Stored

KNOTS = 32


@dataclass(frozen=True, eq=False)
class Indicators:
    """Of a category's levels."""

    node: int
    levels: int

    def position(self, rows: Array) -> Array:
        return 1.5 * self(rows)[1:]

    def __call__(self, rows: Array) -> Array:
        return np.vstack([np.ones(len(rows)), rows[:, self.node] == np.arange(self.levels)[:, None]])


@dataclass(frozen=True, eq=False)
class Bumps:
    """1, a column x with its wild values pulled in, and a kernel's bumps along p = a x + b asinh((x - m) / w) + c.

    The asinh spreads a skewed column out where its rows are, so that one kernel width serves all of it. Ranks would
    do that too, but they are jagged, and a smooth effect would then leave errors far above a small noise.
    """

    node: int
    line: Ramp
    bend: tuple[float, float, float, float, float]
    """a, b, c, m and w."""
    span: tuple[float, float]
    """Of the bumps' centres, and of the table's rows. Beyond it, p stays put."""
    ends: tuple[float, float]
    """Of x in the table."""

    def position(self, rows: Array) -> Array:
        a, b, c, middle, width = self.bend
        line = self.line(rows[:, self.node])
        return (a * line + b * np.arcsinh((line - middle) / width) + c)[None].clip(*self.span)

    def overshoot(self, rows: Array) -> Array:
        line = self.line(rows[:, self.node])
        return line - line.clip(*self.ends)

    def at(self, position: Array) -> Array:
        """k(d) = exp(-d²/2) + exp(-(d/0.35)²/2) / 20, for d the distance from each centre."""
        exponent = -0.5 * (np.linspace(*self.span, KNOTS)[:, None] - position) ** 2
        return np.exp(np.maximum(exponent, -50)) + np.exp(np.maximum(exponent / 0.35**2, -50)) / 20

    def __call__(self, rows: Array) -> Array:
        return np.vstack([np.ones(len(rows)), self.line(rows[:, self.node]), self.at(self.position(rows))])


Axis = Indicators | Bumps


@dataclass(frozen=True, eq=False)
class Surface:
    """1, and bumps exp(-|p - c|² / 2 width²) around some centres c, for p a row's position on several axes."""

    axes: tuple[Axis, ...]
    centres: Stored
    width: float

    def at(self, positions: Array, dtype: type = np.float64) -> Array:
        a, b = self.centres / self.width, positions / self.width
        left: Array = np.vstack([a, -0.5 * (a * a).sum(axis=0), np.ones(a.shape[1])], dtype=dtype)
        right: Array = np.vstack([b, np.ones(b.shape[1]), -0.5 * (b * b).sum(axis=0)], dtype=dtype)
        exponent = left.T @ right  # with the squares folded into one matrix product
        return np.exp(np.maximum(exponent, -25, out=exponent), out=exponent)  # denormal numbers are slow

    def __call__(self, rows: Array) -> Array:
        return np.vstack([np.ones(len(rows)), self.at(np.concatenate([axis.position(rows) for axis in self.axes]))])


@dataclass(frozen=True, eq=False)
class Sum:
    """level + Σ weights · source(rows). With a leading axis on the weights, it gives several functions at once."""

    level: Stored
    sources: tuple[Axis | Surface, ...] = ()
    weights: tuple[Stored, ...] = ()
    onward: tuple[float, ...] = ()
    """For each source of `Bumps` in turn, a further slope beyond the table."""

    def __call__(self, rows: Array) -> Array:
        parts = (weights @ source(rows) for source, weights in zip(self.sources, self.weights, strict=True))
        numbers = (source for source in self.sources if isinstance(source, Bumps))
        beyond = (slope * source.overshoot(rows) for slope, source in zip(self.onward, numbers, strict=False))
        return sum(parts, self.level[..., None] + sum(beyond, np.zeros(len(rows))))
