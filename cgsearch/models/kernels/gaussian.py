"""The kernel k(x, x') = exp(-σ |x - x'|²) on the rows of a matrix. As in kernlab, σ is called its width."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist

from cgsearch.support.arrays import Array

BLOCK = 64  # rows of a kernel matrix that stay in the processor's cache
LEAST_EXPONENT = -200.0  # below this a kernel value counts for nothing, and arithmetic on subnormal numbers is slow
EXACT = 1e-12
BISECTIONS = 52  # a float's bits


def kernel(a: Array, b: Array, width: float) -> Array:
    """The kernel between each row of `a` and each row of `b`."""
    return _exp(_lift(a, width)[0] @ _lift(b, width)[1])


def upper_blocks(points: Array, width: float) -> Iterator[Array]:
    """The kernel matrix, a few rows at a time, each block from the diagonal rightwards."""
    left, right = _lift(points, width)
    for start in range(0, len(points), BLOCK):
        yield _exp(left[start : start + BLOCK] @ right[:, start:])


def factor(points: Array, width: float, tolerance: float = EXACT) -> Array:
    """F with as few columns as keep every entry of K - F Fᵀ within the tolerance, by pivoted Cholesky."""
    left, right = _lift(points, width)
    rows = np.empty((BLOCK, len(points)))
    remainder = np.ones(len(points))
    rank = 0
    while rank < len(points) and remainder[pivot := remainder.argmax()] > tolerance:
        if rank == len(rows):
            rows = np.vstack([rows, np.empty_like(rows)])
        rows[rank] = (_exp(left[pivot] @ right) - rows[:rank, pivot] @ rows[:rank]) / np.sqrt(remainder[pivot])
        remainder -= rows[rank] ** 2
        remainder[pivot] = 0
        rank += 1
    return rows[:rank].T.copy()


def eigenfeatures(features: Array) -> tuple[Array, Array]:
    """The eigenvalues of F Fᵀ, largest first, and F rotated to have orthogonal columns of those squared lengths."""
    values, vectors = np.linalg.eigh(features.T @ features)
    return values[::-1].clip(0), features @ vectors[:, ::-1]


def median_width(values: Array) -> float:
    """1 / the median squared distance between the entries of a vector; 1 / their mean if most entries are tied.

    The median is found by bisection, since the sorted entries tell at once how many pairs lie within a distance.
    """
    ordered, count = np.sort(values - values.mean()), len(values)
    own_or_earlier, half = count * (count + 1) // 2, count * (count - 1) // 4
    low, high = 0.0, float(ordered[-1] - ordered[0])
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        within = ordered.searchsorted(ordered + middle, "right").sum() - own_or_earlier
        low, high = (low, middle) if within > half else (middle, high)
    mean = 2 * values.var()
    return 1 / (high**2 if high**2 > EXACT * mean else mean or 1.0)


def quantile_width(points: Array) -> float:
    """kernlab's estimate: the mean of 1 / q at the 0.1 and 0.9 quantiles q of the non-zero squared distances."""
    distances = pdist(points, "sqeuclidean")
    distances = distances[distances > EXACT]
    return float(np.mean(1 / np.quantile(distances, [0.1, 0.9]))) if len(distances) else 1.0


def _lift(points: Array, width: float) -> tuple[Array, Array]:
    """Matrices whose product is -σ |x - x'|²."""
    squares = -width * np.einsum("ij,ij->i", points, points)
    left, right = np.ones((len(points), points.shape[1] + 2)), np.ones((points.shape[1] + 2, len(points)))
    left[:, 0], left[:, 2:] = squares, points
    right[1], right[2:] = squares, 2 * width * points.T
    return left, right


def _exp(exponents: Array) -> Array:
    return np.exp(exponents.clip(LEAST_EXPONENT, 0, out=exponents), out=exponents)
