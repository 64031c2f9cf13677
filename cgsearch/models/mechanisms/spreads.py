"""Errors whose size depends on the parents."""

from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.models.functions import Bumps, Sum
from cgsearch.models.mechanisms.groups import Carry, Design
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, basis, coarse_basis, weighted_sum
from cgsearch.models.regressors.ridge import fit_ridge
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.support.storing import Stored

FUNCTIONS = 11  # of each parent, and of the fitted value
HINT = COARSE_FUNCTIONS + 5  # the χ² at which a parent is worth a fit
LEAST_EVIDENCE = 8.0  # nats; with less, a spread would only make up for the chance errors of the mean
POWERS = np.array([0.25, 0.75, 1.5])
STRONG = 0.3  # the standard deviation, of a fitted value or of a log spread, that counts as varying widely


@dataclass(frozen=True, eq=False)
class Spread:
    """log s = a sum of curves in the parents, and one in the fitted value, since noise often grows with the signal."""

    curves: Sum
    waves: Stored

    def __call__(self, rows: Array, fitted: Array) -> Array:
        logs = self.curves(rows) + self.waves @ _waves(fitted)[: len(self.waves)]
        return np.exp(logs.clip(-100, 100))  # a row may lie anywhere, and a float may not


class FittedSpread(NamedTuple):
    spread: Spread
    values: Array
    cost: float


def fit_spread(work: Workspace, design: Design, parents: Nodes, errors: Array, fitted: Array) -> FittedSpread | None:
    """A smooth fit to log|e|; None where one size serves all rows."""
    parents, rows = design.varying(parents), design.rows
    size = _log_size(errors)
    if design.groupings:  # or a parent might learn each group's size by heart
        size = Carry.fit(design.directions(), size)(size)
    total, single = float(size @ size), size.astype(np.float32)
    hints = [np.square(coarse_basis(work, parent)[:, rows] @ single).sum() for parent in parents]
    hinted = [parent for parent, hint in zip(parents, hints, strict=True) if hint > HINT * total]
    parts = [basis(work, parent).first(FUNCTIONS) for parent in hinted]
    if not parts:
        return None
    blocks = [part.values[:, rows] for part in parts]
    if len(parents) > 1 and fitted.std() > STRONG and not design.groupings:
        blocks.append(_waves(fitted))
    features, sizes = np.concatenate(blocks, dtype=np.float32), list(map(len, blocks))
    means = features.mean(axis=1, keepdims=True)
    features -= means
    ridge = fit_ridge(features, size, sizes, updates=2)
    logs = ridge.weights @ features
    if len(size) / 2 * log(total / np.square(size - logs).sum()) - ridge.cost < LEAST_EVIDENCE:
        return None
    if logs.std() > STRONG and not design.groupings:
        ridge = fit_ridge(features, logs + _excess_size(errors * np.exp(-logs)), sizes, 1, ridge.ridges)
        logs = ridge.weights @ features
    curves = weighted_sum(parts, ridge.weights, -ridge.weights @ means[:, 0])
    lines = (
        weights[1] for source, weights in zip(curves.sources, curves.weights, strict=True) if isinstance(source, Bumps)
    )
    curves = replace(curves, onward=tuple(-float(slope) for slope in lines))  # beyond the table, s stays put
    spread = Spread(curves, ridge.weights[sum(sizes[: len(parts)]) :])
    return FittedSpread(spread, np.exp(logs.astype(float)), ridge.cost + len(sizes))


def _log_size(errors: Array) -> Array:
    """log|e|, centred, and softened near zero, where it is all noise. The factor 1.15 restores its slope in log s."""
    size = np.log(errors * errors + 0.05 * (np.abs(errors).sum() / len(errors)) ** 2 + 1e-300)
    return (size - size.sum() / len(size)) * (1.15 / 2)


def _excess_size(errors: Array) -> Array:
    """A step in log s: (|e|ᵖ / mean |e|ᵖ - 1) / p, which has unit slope in log s for any power p.

    The one of least variance is the most precise: a large power for light tails, and a small one for heavy ones.
    """
    sizes = (np.abs(errors) + 1e-100) ** POWERS[:, None]
    return min((sizes / sizes.mean(axis=1, keepdims=True) - 1) / POWERS[:, None], key=np.var)


def _waves(fitted: Array) -> Array:
    """cos(kπu) / k², for u the fitted value squeezed into (0, 1)."""
    orders = np.arange(1, FUNCTIONS + 1, dtype=np.float32)[:, None]
    return np.cos(orders * (np.pi / 2 + np.arctan(fitted)).astype(np.float32)) / orders**2
