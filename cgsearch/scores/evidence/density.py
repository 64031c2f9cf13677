"""Errors whose distribution is unknown. Likelihoods are in nats, less that of n standard Gaussian draws."""

from functools import lru_cache
from math import e, log, pi
from typing import NamedTuple

import numpy as np

from cgsearch.support.arrays import Array

BINS = 192
BANDWIDTHS = np.array([1.0, 1.7, 3.0, 5.0, 8.0, 13.0])  # in bins
SLOPE_BANDWIDTH = 2  # the index of the one that smooths a density enough to take its slope
FEWEST_ROWS = 20  # for a kernel density
FEWEST_IN_GROUP = 50
SHAPE_PRICE = 1.0
LEAST_SHARE = 12 / (12 + 2 * pi * e)  # of the variance: with less, a rounding cell would have a probability above 1


class _Histogram(NamedTuple):
    """Counts on u = asinh((e - median) / bulk), a scale that resolves the centre however heavy the tails are."""

    bulk: float
    warped: Array
    low: float
    step: float
    counts: Array


def gaussian_likelihood(errors: Array, dither: float = 0.0) -> float:
    """-n/2 log(var e - dither), where `dither` is the variance that was added to part ties (Sheppard's correction).

    Left in, a coarsely rounded column would pay for it as an effect, and so pass for a cause.
    """
    rows = len(errors)
    variance = float(errors @ errors) / rows - (float(errors.sum()) / rows) ** 2
    return -rows / 2 * log(max(variance - dither, LEAST_SHARE * variance, 1e-300))


def log_likelihood(errors: Array, dither: float = 0.0) -> float:
    """Σ log p(e) under a Gaussian or a leave-one-out kernel density, whichever is higher."""
    rows, gaussian = len(errors), gaussian_likelihood(errors, dither)
    if not (histogram := _histogram(errors)):
        return gaussian
    kernels, own = _kernels()
    others = (kernels.reshape(-1, BINS) @ histogram.counts).reshape(-1, BINS) - own
    best = float((np.log(np.maximum(others, 0) + 1 / BINS).astype(float) @ histogram.counts).max())
    log_cells = rows * log(histogram.step * histogram.bulk) + float(np.log(np.cosh(histogram.warped)).sum())
    return max(gaussian, best - rows * log(rows) - log_cells + rows / 2 * log(2 * pi * e) - SHAPE_PRICE)


def grouped_gain(errors: Array, codes: Array) -> float:
    """What a density for each large category gains over one for all, less log n for each further mean and variance."""
    large = np.flatnonzero(np.bincount(codes.astype(np.intp)) >= FEWEST_IN_GROUP)
    if len(large) < 2:
        return 0.0
    groups = [errors[codes == code] for code in large]
    price = (len(large) - 1) * log(len(errors))
    return sum(map(log_likelihood, groups)) - log_likelihood(np.concatenate(groups)) - price


def efficient_errors(errors: Array) -> Array:
    """ψ(e) / E[ψ²], for ψ = -p'/p. Least squares on these in place of e is a step of Fisher scoring under p."""
    if not (histogram := _histogram(errors)):
        return errors
    grid = histogram.low + histogram.step * np.arange(BINS)
    density = (_kernels()[0][SLOPE_BANDWIDTH] @ histogram.counts + 0.4) / np.cosh(grid)  # the floor calms the tails
    slopes = np.interp(histogram.warped, grid, -np.gradient(np.log(density), np.sinh(grid) * histogram.bulk))
    return (slopes - slopes.mean()) / slopes.var()


def _histogram(errors: Array) -> _Histogram | None:
    """None where the rows are too few, or most are equal."""
    rows, ordered = len(errors), np.sort(errors)
    bulk = float(ordered[-1 - rows // 6] - ordered[rows // 6])
    if rows < FEWEST_ROWS or bulk <= 0:
        return None
    warped = np.arcsinh((errors - ordered[rows // 2]) / bulk)
    low = float(warped.min())
    step = (float(warped.max()) - low) / (BINS - 1)
    counts = np.bincount(((warped - low) / step + 0.5).astype(np.intp), minlength=BINS)
    return _Histogram(bulk, warped, low, step, counts.astype(np.float32))


@lru_cache(maxsize=1)
def _kernels() -> tuple[Array, Array]:
    """For each bandwidth, the weight that one bin gives another, and the weight that a row gives itself."""
    distance = np.subtract.outer(np.arange(BINS), np.arange(BINS)) / BANDWIDTHS[:, None, None]
    kernels = np.exp(-0.5 * distance**2) * (abs(distance) < 6)
    kernels = (kernels / kernels.sum(axis=1, keepdims=True)).astype(np.float32)
    return kernels, kernels.diagonal(axis1=1, axis2=2).copy()
