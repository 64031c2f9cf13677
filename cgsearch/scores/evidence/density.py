"""The likelihood of errors whose distribution is unknown."""

from functools import lru_cache
from math import e, log, pi

import numpy as np

from cgsearch.arrays import Array

BINS = 192
BANDWIDTHS = np.array([1.0, 1.7, 3.0, 5.0, 8.0, 13.0])  # in bins
SHAPE_PRICE = 1.0
LEAST_SHARE = 12 / (12 + 2 * pi * e)  # of the variance: with less, a rounding cell would have a probability above 1


def log_likelihood(errors: Array, dither: float = 0.0) -> float:
    """Σ log p(e), less that of n standard Gaussian draws, under a Gaussian or a kernel density, whichever is higher.

    The kernel density is leave-one-out, and binned on u = asinh((e - median) / s), where s spans the bulk. That
    scale resolves the centre however heavy the tails are; log(du/de) is added back.

    `dither` is the variance that was added to part ties. The Gaussian takes it out again (Sheppard's correction), or
    a coarsely rounded column would pay for it as an effect, and so pass for a cause.
    """
    rows = len(errors)
    ordered = np.sort(errors)
    ordered -= ordered[rows // 2]
    variance = float(ordered @ ordered) / rows - (float(ordered.sum()) / rows) ** 2
    gaussian = -rows / 2 * log(max(variance - dither, LEAST_SHARE * variance) + 1e-300)
    bulk = float(ordered[-1 - rows // 6] - ordered[rows // 6])
    if rows < 20 or bulk <= 0:
        return gaussian
    ordered /= bulk
    stretch = np.sqrt(1 + ordered * ordered)
    warped = np.arcsinh(ordered)
    step = float(warped[-1] - warped[0]) / (BINS - 1)
    counts = np.bincount(((warped - warped[0]) / step + 0.5).astype(np.intp), minlength=BINS).astype(np.float32)
    kernels, own = _kernels()
    others = (kernels @ counts).reshape(-1, BINS) - own
    best = float((np.log(np.maximum(others, 0) + 1 / BINS).astype(float) @ counts).max())
    kernel = best - rows * log(rows * step * bulk) - float(np.log(stretch).sum()) + rows / 2 * log(2 * pi * e)
    return max(gaussian, kernel - SHAPE_PRICE)


@lru_cache(maxsize=1)
def _kernels() -> tuple[Array, Array]:
    """For each bandwidth, the weight that one bin gives another, stacked; and the weight that a row gives itself."""
    distance = np.subtract.outer(np.arange(BINS), np.arange(BINS)) / BANDWIDTHS[:, None, None]
    kernels = np.exp(-0.5 * distance**2) * (abs(distance) < 6)
    kernels = (kernels / kernels.sum(axis=1, keepdims=True)).astype(np.float32)
    return kernels.reshape(-1, BINS), kernels.diagonal(axis1=1, axis2=2).copy()
