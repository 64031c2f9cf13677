"""Functions of one column, computed once and shared by every fit that it enters. Each is a row of an array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cgsearch.models.functions import KNOTS, Axis, Bumps, Indicators, Sum, Surface
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array, standardise
from cgsearch.support.ramps import taming

SMOOTH_FUNCTIONS = 13
COARSE_FUNCTIONS = 4
BEND_WIDTH = 0.25  # of the span of the central two thirds: beyond it the bend is like a logarithm


class Features(NamedTuple):
    """Centred features of the table's rows, scaled by their prior weight: mixing @ source(rows)."""

    source: Axis | Surface
    mixing: Array
    values: Array
    sizes: tuple[int, ...]
    """Of the consecutive groups that each get a prior variance."""

    def first(self, count: int) -> "Features":
        """The broadest ones. Only the last group is cut."""
        sizes = *self.sizes[:-1], min(self.sizes[-1], count - sum(self.sizes[:-1]))
        return Features(self.source, self.mixing[:count], self.values[:count], tuple(filter(None, sizes)))


def weighted_sum(features: Sequence[Features], weights: Array, level: Array | float = 0.0) -> Sum:
    """The function that gives these features these weights, on any rows."""
    folded, start = [], 0
    for part in features:
        folded.append(weights[..., start : (start := start + len(part.values))] @ part.mixing)
    return Sum(np.asarray(level, float), tuple(part.source for part in features), tuple(folded))


@cached
def axis(work: Workspace, node: int) -> Axis:
    if levels := work.table.levels[node]:
        return Indicators(node, len(levels))
    column = work.table.column(node)
    line = taming(column).standardising(column)
    values = line(column)
    low, middle, high = np.quantile(values, [0.16, 0.5, 0.84]).tolist()
    width = (high - low) * BEND_WIDTH or 1.0
    bent = np.arcsinh((values - middle) / width)
    weight = 1 / (float(bent.std()) or 1.0)
    both = values + weight * bent
    centre, spread, position = float(both.mean()), float(both.std()) or 1.0, standardise(both)
    bend = 1 / spread, weight / spread, -centre / spread, middle, width
    return Bumps(
        node, line, bend, (float(position.min()), float(position.max())), (float(values.min()), float(values.max()))
    )


@cached
def position(work: Workspace, node: int) -> Array:
    """Where each row lies, for a kernel."""
    return axis(work, node).position(work.table.values)


@cached
def basis(work: Workspace, node: int) -> Features:
    """The indicators; or the column, and then the kernel's leading eigenfunctions that are orthogonal to it."""
    source = axis(work, node)
    raw = source(work.table.values)
    mixing = np.eye(len(raw))[1:]
    mixing[:, 0] = -raw[1:].mean(axis=1)
    if isinstance(source, Indicators):
        return Features(source, 1.5 * mixing, (1.5 * mixing @ raw).astype(np.float32), (len(mixing),))
    spectrum, vectors = np.linalg.eigh(source.at(np.linspace(*source.span, KNOTS)))
    kept, products = spectrum > 1e-8, raw @ raw.T
    line, curves = mixing[:1], (vectors[:, kept] / np.sqrt(spectrum[kept])).T @ mixing[1:]
    curves -= curves @ products @ line.T / raw.shape[1] * line
    values = curves @ raw
    turn = principal_axes(values, SMOOTH_FUNCTIONS)
    features = Features(
        source, np.vstack([line, turn @ curves]), np.vstack([raw[1], turn @ values], dtype=np.float32), (1, len(turn))
    )
    return features.first(1 + len(turn))


@cached
def coarse_basis(work: Workspace, node: int) -> Array:
    """The few broadest functions of a column, uncorrelated and of unit variance. Spare rows are zero."""
    functions = basis(work, node).values.astype(float)
    if work.table.levels[node]:
        functions = principal_axes(functions, COARSE_FUNCTIONS) @ functions
    coarse = np.zeros((COARSE_FUNCTIONS, work.table.rows), np.float32)
    coarse[: len(functions)] = standardise(functions[:COARSE_FUNCTIONS].T).T
    return coarse


def principal_axes(functions: Array, count: int) -> Array:
    """The `count` orthogonal combinations with the most variance, largest first, less any that have none."""
    spectrum, vectors = np.linalg.eigh(functions @ functions.T)
    return vectors[:, spectrum > 1e-9 * functions.shape[1]][:, ::-1][:, :count].T
