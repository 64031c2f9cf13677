"""Errors of any shape, as a rising map to a standard normal variable."""

from dataclasses import dataclass
from functools import cache
from math import e, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from cgsearch.models.mechanisms.normals import NARROW, Normals
from cgsearch.support.arrays import Array
from cgsearch.support.storing import Stored

BINS = 160
MARGIN = 3.5  # the bins at each end that lie past the errors
BANDWIDTHS = np.array([1.0, 1.6, 2.5, 4.0, 6.3, 10.0])  # in bins
SHRUNK = 0.8  # the share of a free parameter's Occam factor that a smoothed one pays
FEWEST_ROWS = 20  # for a kernel density
MOST_STEPS = 8
SLOPE_BANDWIDTH = 2  # the index of the narrowest that smooths a density enough to take its slope


@dataclass(frozen=True, eq=False)
class Noise:
    """z = x = (e - centre) / width for Gaussian errors e. For others, z is read off a table that is even in asinh x.

    That scale resolves the centre however heavy the tails are. Past the table, z rises by 2 for each unit of it.
    """

    centre: float
    width: float
    table: Stored | None = None
    span: tuple[float, float] = 0.0, 0.0

    def __call__(self, errors: Array) -> Array:
        scaled = (errors - self.centre) / self.width
        if self.table is None:
            return scaled
        low, high = self.span
        warped = np.arcsinh(scaled)
        inside = np.minimum(np.maximum(warped, low), high)
        places = (inside - low) * ((len(self.table) - 1 - 1e-9) / (high - low))
        below = places.astype(np.intp)
        return self.table[below] + (self.table[1:] - self.table[:-1])[below] * (places - below) + 2 * (warped - inside)

    def inverse(self, normals: Array) -> Array:
        if self.table is not None:
            beyond = (normals - normals.clip(self.table[0], self.table[-1])) / 2
            normals = np.sinh(np.interp(normals, self.table, np.linspace(*self.span, len(self.table))) + beyond)
        return self.centre + self.width * normals


class FittedNoise(NamedTuple):
    nats: float
    """The log marginal likelihood of the intervals."""
    noise: Noise
    normals: Normals
    errors: Array
    """One likely error for each interval."""
    slopes: Array
    """-p'/p there, for p the density."""
    information: float
    """The mean curvature of -log p."""

    @property
    def peakedness(self) -> float:
        """The information, as a multiple of a Gaussian's of the same variance."""
        centred = self.errors - self.errors.sum() / len(self.errors)
        return max(self.information * float(centred @ centred) / len(centred), 1.0)


class _Density(NamedTuple):
    noise: Noise
    slopes: Array
    """In each bin."""
    information: float
    cost: float
    """Its Occam factor, beyond a Gaussian's."""


def parameter_cost(count: float, rows: int) -> float:
    """The Occam factor of parameters that each rest on their own share of the rows: k/2 (1 + log(n / k))."""
    return count / 2 * (1 + log(max(rows / count, e))) if count > 0 else 0.0


def fit_noise(errors: Array, bounds: Array, shaped: bool = True) -> FittedNoise:
    """A Gaussian or a kernel density, whichever has more evidence, for errors that lie within these bounds."""
    noise, normals = _gaussian(errors, bounds)
    if normals.wide:
        errors = noise.inverse(normals.draws())
    slopes, information = normals.means / noise.width, normals.sharpness / noise.width**2
    best = FittedNoise(normals.log_likelihood, noise, normals, errors, slopes, information)
    if not (shaped and (density := _kernel_density(errors))):
        return best
    noise, normals = density.noise, Normals.between(density.noise(bounds))
    if (nats := normals.log_likelihood - density.cost) < best.nats:
        return best
    if normals.wide:
        errors = noise.inverse(normals.means)
    low, high = noise.span
    bins = (np.arcsinh((errors - noise.centre) / noise.width) - low) * (BINS / (high - low))
    slopes = density.slopes[bins.astype(np.intp).clip(0, BINS - 1)]
    return FittedNoise(nats, noise, normals, errors, slopes - slopes.mean(), density.information * normals.sharpness)


def _gaussian(errors: Array, bounds: Array) -> tuple[Noise, Normals]:
    """From the moments and, where intervals are wide, by Newton's method on z' = τ z - θ, in which it is concave."""
    rows, centre = len(errors), float(errors.sum()) / len(errors)
    least = float((bounds[1] - bounds[0]).min()) * NARROW
    noise = Noise(centre, sqrt(max(float(errors @ errors) / rows - centre**2, min(least, 0.1) ** 2, 1e-200)))
    normals = Normals.between(noise(bounds))
    for _ in range(MOST_STEPS * normals.wide):
        d0, d1, d2, d3 = map(normals.boundary_term, range(4))
        by_shift, by_scale = float(d0.sum()), -float(d1.sum())
        a, b, c = d0 @ d0 + by_scale + 0.1, d2.sum() - d0 @ d1, d1 @ d1 - d3.sum() + 0.1
        shift, scale = np.array([c * by_shift - b * by_scale, a * by_scale - b * by_shift]) / (a * c - b * b + 1e-300)
        if not shift * by_shift + scale * by_scale > 0.5:
            break
        shift, scale = np.array([shift, scale]) / max(1, abs(shift), 2 * abs(scale))
        moved = Noise(float(noise.centre + noise.width * shift / (1 + scale)), float(noise.width / (1 + scale)))
        if (trial := Normals.between(moved(bounds))).log_likelihood < normals.log_likelihood:
            break
        noise, normals = moved, trial
    return noise, normals


def _kernel_density(errors: Array) -> _Density | None:
    """None unless it promises to beat a Gaussian. What it loses on rows left out counts its parameters."""
    rows, ordered = len(errors), np.sort(errors)
    centre, width = float(ordered[rows // 2]), float(ordered[-1 - rows // 6] - ordered[rows // 6])
    if rows < FEWEST_ROWS or width <= 0:
        return None
    scaled = (ordered - centre) / width
    warped = np.arcsinh(scaled)
    step = float(warped[-1] - warped[0]) / (BINS - 2 * MARGIN)
    low = float(warped[0]) - MARGIN * step
    counts = np.bincount(((warped - low) / step).astype(np.intp), minlength=BINS).astype(np.float32)
    kernels, own = _kernels()
    smoothed = (kernels @ counts).reshape(-1, BINS) + np.float32(1 / BINS)
    fits, held_out = np.log([smoothed, np.maximum(smoothed - own, 1 / BINS)]).astype(float) @ counts
    costs = SHRUNK * (np.array([parameter_cost(count, rows) for count in fits - held_out]) - parameter_cost(2, rows))
    costs[len(BANDWIDTHS) :] += log(rows)  # for the two walls
    best = int((fits - costs).argmax())
    gaussian = -rows / 2 * log(2 * pi * e * (float(scaled @ scaled) / rows - (float(scaled.sum()) / rows) ** 2))
    if fits[best] - costs[best] - rows * log((rows + 1) * step) - np.log1p(scaled * scaled).sum() / 2 < gaussian:
        return None
    chances = np.concatenate([[0.25], smoothed[best]]).cumsum()
    noise = Noise(centre, width, ndtri(chances / (chances[-1] + 0.25)), (low, low + BINS * step))
    widths = step * width * np.cosh(low + step * np.arange(0.5, BINS))
    calm = (
        smoothed[SLOPE_BANDWIDTH if best >= len(BANDWIDTHS) else max(best, SLOPE_BANDWIDTH)] + 0.4
    )  # the floor keeps the tails' slopes in bounds
    slopes = -_slope(np.log(calm / widths), widths)
    information = max(float(counts @ slopes**2), float(counts @ _slope(slopes, widths))) / rows
    return _Density(noise, slopes, information, float(costs[best]))


def _slope(values: Array, widths: Array) -> Array:
    return np.concatenate([[0], (values[2:] - values[:-2]) / (2 * widths[1:-1]), [0]])


@cache
def _kernels() -> tuple[Array, Array]:
    """For each bandwidth, the weight that one bin gives another, and the weight that a row gives itself.

    The wider kernels come again with walls at the least and the greatest error. Without them, a density that ends
    abruptly loses tens of nats to blur, and a direction with fewer such edges wins for that alone.
    """
    distance = np.subtract.outer(np.arange(BINS), np.arange(BINS)) / BANDWIDTHS[:, None, None]
    kernels = np.exp(-0.5 * distance**2) * (abs(distance) < 6)
    inside = np.pad(np.ones(BINS - 2 * int(MARGIN)), int(MARGIN))
    kernels = np.concatenate([kernels, kernels[SLOPE_BANDWIDTH:] * inside[:, None]])
    kernels = (kernels / kernels.sum(axis=1, keepdims=True)).astype(np.float32)
    return kernels.reshape(-1, BINS), kernels.diagonal(axis1=1, axis2=2).copy()
