"""The dHSIC test of joint independence, with the gamma approximation.

Pfister, Bühlmann, Schölkopf and Peters (2018), "Kernel-based tests for joint independence".
"""

from collections.abc import Sequence
from math import lgamma, log, perm, prod
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from cgsearch.models.kernels.gaussian import median_width, upper_blocks
from cgsearch.support.arrays import Array


class Marginal(NamedTuple):
    """All that the test needs of one variable's kernel matrix K. It takes memory in n, where K would take n²."""

    points: Array
    """The variable, scaled so that its kernel has width 1."""
    row_means: Array
    a: float
    """The mean of K."""
    b: float
    """The mean of K², entry by entry."""
    c: float
    """The mean of the squared row means."""


def marginal(values: Array, width: float | None = None) -> Marginal:
    """By default the kernel's width comes from the median distance."""
    count = len(values)
    points = (values - values.mean()) * np.sqrt(width or median_width(values))
    sums, squares = np.zeros(count), 0.0
    for block in upper_blocks(points[:, None], 1.0):
        height, start = len(block), count - block.shape[1]
        sums[start : start + height] += block @ np.ones(count - start)
        sums[start + height :] += np.ones(height) @ block[:, height:]
        squares += 2 * np.vdot(block, block) - np.vdot(block[:, :height], block[:, :height])
    means = sums / count
    return Marginal(points, means, float(means.mean()), float(squares) / count**2, float(means @ means) / count)


def statistic(marginals: Sequence[Marginal]) -> float:
    """n dHSIC = n (mean(∏ Kⱼ) + ∏ mean(Kⱼ) - 2 mean(∏ row means of Kⱼ)).

    A product of Gaussian kernels is one Gaussian kernel on all the variables together.
    """
    points = np.array([variable.points for variable in marginals]).T
    count = len(points)
    joint = sum(2 * block.sum() - block[:, : len(block)].sum() for block in upper_blocks(points, 1.0)) / count
    cross = np.sum(prod(variable.row_means for variable in marginals))
    return float(joint + count * prod(variable.a for variable in marginals) - 2 * cross)


def fewest_rows(variables: int) -> int:
    """With fewer rows, the statistic's variance is not defined."""
    return 4 * variables - 2


def log_p_value(marginals: Sequence[Marginal]) -> float:
    """The log of the statistic's upper tail, under the gamma law with its mean and variance given independence."""
    varying = [variable for variable in marginals if variable.a < 1 - 1e-9]  # a constant is independent of anything
    if len(varying) < 2:
        return 0.0
    mean, variance = _null_moments(varying)
    return log_gamma_tail(mean**2 / variance, max(statistic(varying), 0) * mean / variance)


def _null_moments(marginals: Sequence[Marginal]) -> tuple[float, float]:
    """The mean and variance of n dHSIC, with each product that leaves out one variable written as a quotient."""
    n, d = len(marginals[0].points), len(marginals)
    a, b, c = (prod(moments) for moments in zip(*(variable[2:] for variable in marginals), strict=True))
    ratios = [m.c / m.a**2 for m in marginals]
    mean = 1 - a * sum(1 / m.a for m in marginals) + (d - 1) * a
    bracket = (
        b
        + 2 * c * (d - 1 - sum(m.b / m.c for m in marginals))
        + a**2 * (sum(m.b / m.a**2 for m in marginals) + (sum(ratios) - d + 1) ** 2 - sum(r * r for r in ratios))
    )
    return mean, 2 * n**2 * bracket * (perm(n - 2 * d, 2 * d - 2) / perm(n, 2 * d))


def log_gamma_tail(shape: float, x: float) -> float:
    """log(Γ(shape, x) / Γ(shape)). Where the tail underflows, Legendre's continued fraction gives it."""
    if (tail := gammaincc(shape, x)) > 1e-300:
        return log(tail)
    fraction = 0.0
    for k in range(40, 0, -1):
        fraction = k * (shape - k) / (x + 2 * k + 1 - shape + fraction)
    return shape * log(x) - x - lgamma(shape) - log(x + 1 - shape + fraction)
