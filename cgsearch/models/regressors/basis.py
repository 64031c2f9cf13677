"""Functions of one column, computed once and shared by every fit that it enters. Each is a row of an array."""

import numpy as np

from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array, standardise, tame

SMOOTH_FUNCTIONS = 13
COARSE_FUNCTIONS = 4
KNOTS = 32
WARP_WIDTH = 0.25  # of the span of the central two thirds: beyond it the warp is like a logarithm


@cached
def coordinates(work: Workspace, node: int) -> Array:
    """Where each row lies, for a kernel: an indicator for each category, or a number halfway to its asinh.

    The warp spreads a skewed column out where its rows are, so that one kernel width serves all of it. Ranks would
    do that too, but they are jagged, and a smooth effect would then leave errors far above a small noise.
    """
    values, levels = work.table.column(node), work.table.levels[node]
    if levels:
        return (values == np.arange(len(levels))[:, None]) * 1.5
    values = tame(values)
    low, middle, high = np.quantile(values, [0.16, 0.5, 0.84])
    warped = np.arcsinh((values - middle) / ((high - low) * WARP_WIDTH or values.std() or 1.0))
    return standardise(standardise(values) + standardise(warped))[None]


@cached
def basis(work: Workspace, node: int) -> Array:
    """Centred features, scaled by their prior weight: the indicators, or the column and then smooth functions of it."""
    position = coordinates(work, node)
    if work.table.levels[node]:
        return (position - position.mean(axis=1, keepdims=True)).astype(np.float32)
    line = standardise(tame(work.table.column(node)))
    return np.vstack([line, smooth_functions(position[0], line)], dtype=np.float32)


def feature_groups(work: Workspace, node: int) -> list[Array]:
    """The basis in groups that each get a prior variance: the indicators, or the line and the curve."""
    functions = basis(work, node)
    return [functions] if work.table.levels[node] else [functions[:1], functions[1:]]


@cached
def coarse_basis(work: Workspace, node: int) -> Array:
    """The few broadest functions of a column, uncorrelated and of unit variance. Spare rows are zero."""
    functions = basis(work, node).astype(float)
    if work.table.levels[node]:
        functions = principal_functions(functions, COARSE_FUNCTIONS)
    coarse = np.zeros((COARSE_FUNCTIONS, work.table.rows), np.float32)
    coarse[: len(functions)] = standardise(functions[:COARSE_FUNCTIONS].T).T
    return coarse


def smooth_functions(position: Array, line: Array) -> Array:
    """The leading eigenfunctions, orthogonal to 1 and the line, of k(d) = exp(-d²/2) + exp(-(d/0.35)²/2) / 20."""

    def kernel(a: Array, b: Array) -> Array:
        exponent = -0.5 * np.subtract.outer(a, b) ** 2
        return np.exp(exponent) + np.exp(np.maximum(exponent / 0.35**2, -50)) / 20

    knots = np.linspace(position.min(), position.max(), KNOTS)
    spectrum, vectors = np.linalg.eigh(kernel(knots, knots))
    kept = spectrum > 1e-8
    functions = (vectors[:, kept] / np.sqrt(spectrum[kept])).T @ kernel(knots, position)
    functions -= functions.mean(axis=1, keepdims=True)
    functions -= np.outer(functions @ line / len(line), line)
    return principal_functions(functions, SMOOTH_FUNCTIONS)


def principal_functions(functions: Array, count: int) -> Array:
    """The `count` orthogonal combinations with the most variance, largest first, less any that have none."""
    spectrum, vectors = np.linalg.eigh(functions @ functions.T)
    return vectors[:, spectrum > 1e-9 * functions.shape[1]][:, ::-1][:, :count].T @ functions
