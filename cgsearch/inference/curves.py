"""How much of a node its parents explain, and what the report draws of that fit."""

from math import floor, log10
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.inference.held_out import leave_one_out
from cgsearch.inference.record import Curve, NodeFit
from cgsearch.models.regressors.basis import basis
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array, tame

LINE_POINTS = 24
ADDITIVE = SparseGp(rank=0)


class Description(NamedTuple):
    fitted: Array
    explained: float
    """The share of held-out variance."""
    charts: NodeFit


def describe_fit(work: Workspace, family: Family, logged: bool, points: int) -> Description:
    """With a sample of this many rows. A categorical node is described by the chance of its commonest category."""
    table, (node, parents) = work.table, family
    column, level = table.column(node), None
    if table.levels[node]:
        code = int(np.bincount(column.astype(int)).argmax())
        values, level = (column == code).astype(float), table.levels[node][code]
    else:
        logged = logged and bool(column.min() > 0)
        values = tame(np.log(column) if logged else column)
    scale = float(values.std()) or 1.0
    target = (values - values.mean()) / scale
    features, ridge = SparseGp().solve(work, target, parents)
    fitted, errors = ridge.weights @ features, leave_one_out(features, ridge, target)[0]
    explained = max(float(target @ target - errors @ errors) / len(target), 0.0)

    blocks = [basis(work, parent) for parent in parents]
    ends = np.cumsum([len(block) for block in blocks])
    if len(features) > ends[-1]:  # a surface holds part of each parent's effect, so draw the nearest sum of curves
        ridge = ADDITIVE.solve(work, target, parents)[1]
    effects = [
        weights @ block * scale for weights, block in zip(np.split(ridge.weights, ends[:-1]), blocks, strict=True)
    ]
    errors *= scale
    curves = [_curve(work, parent, effect, errors, points) for parent, effect in zip(parents, effects, strict=True)]
    residuals = _pairs((values - errors)[:points], errors[:points])
    charts = NodeFit(node=table.names[node], level=level, logged=logged, curves=curves, residuals=residuals)
    return Description(fitted, explained, charts)


def _curve(work: Workspace, parent: int, effect: Array, errors: Array, points: int) -> Curve:
    x, levels = work.table.column(parent), work.table.levels[parent]
    x = x if levels else tame(x)
    distinct, first = np.unique(x, return_index=True)
    if not levels and len(distinct) > LINE_POINTS:  # over the rows drawn: evenly by value and evenly by rank
        ordered = np.sort(x[:points])
        half = LINE_POINTS // 2
        stops = np.r_[np.linspace(ordered[0], ordered[-1], half), ordered[:: max(len(ordered) // half, 1)]]
        first = first[np.unique(distinct.searchsorted(stops))]
    spread = (np.arange(len(x[:points])) * 0.618 % 1 - 0.5) * 0.6 if levels else 0  # so that dots do not pile up
    return Curve(
        parent=work.table.names[parent],
        levels=list(levels),
        line=_pairs(x[first], effect[first]),
        points=_pairs(x[:points] + spread, (effect + errors)[:points]),
    )


def _pairs(x: Array, y: Array) -> list[tuple[float, float]]:
    """Sorted, and rounded to what a small chart can show."""
    return sorted(zip(_rounded(x), _rounded(y), strict=True))


def _rounded(values: Array) -> list[float]:
    digits = 2 - floor(log10(float(np.ptp(values)) or 1.0))
    return values.astype(float).round(min(digits, 300)).tolist()
