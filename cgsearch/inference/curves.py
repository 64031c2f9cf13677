"""How much of a node its parents explain, and what the report draws of its mechanism."""

from collections.abc import Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from cgsearch.graphs.structure import Family
from cgsearch.inference.record import Curve, Edge, NodeFit
from cgsearch.models.equations import Equations
from cgsearch.models.mechanisms import Mechanism
from cgsearch.models.mechanisms.categories import Categorical
from cgsearch.models.mechanisms.regimes import InRegimes
from cgsearch.support.arrays import Array
from cgsearch.support.ramps import tame
from cgsearch.tables.table import Table

LINE_POINTS = 24
BACKGROUND = 12  # rows over which the other parents are averaged
BULK = np.linspace(0.025, 0.975, 39)  # the quantiles of a parent between which a turn of its curve counts
WOBBLE = 0.2  # of a curve's rise: a smaller fall does not count
NOISES = ndtri((np.arange(7) + 0.5) / 7)[:, None]


class Description(NamedTuple):
    fitted: Array
    explained: float
    """The share of variance."""
    charts: NodeFit


def describe_fit(table: Table, family: Family, mechanism: Mechanism, points: int) -> Description:
    """With a sample of this many rows. A categorical node is described by the chance of one category."""
    node, parents = family
    column, labels = table.column(node), table.levels[node]
    code = 1 if len(labels) == 2 else int(np.bincount(column.astype(int)).argmax()) if labels else 0
    values = (column == code).astype(float) if labels else tame(column)

    stops = [_stops(table, parent, points) for parent in parents]
    blocks = [table.values]
    for parent, xs in zip(parents, stops, strict=True):
        blocks.append(table.values[: BACKGROUND if len(parents) > 1 else 1].repeat(len(xs), axis=0))
        blocks[-1][:, parent] = np.resize(xs, len(blocks[-1]))
    responses = response(mechanism, np.concatenate(blocks), code).clip(values.min(), values.max())
    fitted, *traces = np.split(responses, np.cumsum([len(block) for block in blocks[:-1]]))

    errors = values - fitted
    counted = table.rows_of(node)
    explained = max(1 - errors[counted].var() / (values[counted].var() or 1.0), 0.0)
    curves = [
        _curve(table, parent, xs, trace.reshape(-1, len(xs)).mean(axis=0), errors[:points], values.std() or 1.0)
        for parent, xs, trace in zip(parents, stops, traces, strict=True)
    ]
    residuals = _pairs(fitted[:points], errors[:points])
    level = labels[code] if labels else None
    charts = NodeFit(node=table.names[node], level=level, curves=curves, residuals=residuals)
    return Description(fitted, float(explained), charts)


def with_sizes(edges: list[Edge], fits: list[NodeFit], names: Sequence[str], equations: Equations) -> list[Edge]:
    """An arrow's size is that of its curve. A link's is the correlation of the two noises."""
    sizes: dict[tuple[str, str, str], dict[str, float | None]] = {}
    for fit in fits:
        for curve in fit.curves:
            sizes[curve.parent, fit.node, "directed"] = {"size": curve.size, "monotone": curve.monotone}
    for dependence in equations.dependences:
        rows = dict(zip(dependence.nodes, dependence.mixing, strict=True))
        for a, b in dependence.links:
            sizes[names[a], names[b], "undirected"] = {"size": float(rows[a] @ rows[b])}
    return [edge.model_copy(update=sizes.get((edge.source, edge.target, edge.kind))) for edge in edges]


def response(mechanism: Mechanism, rows: Array, code: int) -> Array:
    """A category's chance of this code; or a number's mean over the bulk of its noise."""
    if isinstance(mechanism, InRegimes):
        return response(mechanism.inner, mechanism.widened(rows), code)
    if isinstance(mechanism, Categorical):
        return mechanism.chances(rows)[code]
    return mechanism.value(rows, NOISES).mean(axis=0)


def _stops(table: Table, parent: int, points: int) -> Array:
    """Where to trace a curve: over the rows drawn, evenly by value and evenly by rank."""
    distinct, half = np.unique(table.column(parent)), LINE_POINTS // 2
    if table.levels[parent] or len(distinct) <= LINE_POINTS:
        return distinct
    ordered = np.sort(table.column(parent)[:points])
    stops = np.r_[np.linspace(ordered[0], ordered[-1], half), ordered[:: max(len(ordered) // half, 1)]]
    return distinct[np.unique(distinct.searchsorted(stops))]


def _curve(table: Table, parent: int, xs: Array, trace: Array, errors: Array, unit: float) -> Curve:
    column, levels = table.column(parent), table.levels[parent]
    effect = np.interp(column, xs, trace)
    shown = column if levels else tame(column)
    spread = (np.arange(len(errors)) * 0.618 % 1 - 0.5) * 0.6 if levels else 0  # so that dots do not pile up
    steps = np.diff(np.interp(np.quantile(column, BULK), xs, trace))
    rise, fall = steps.clip(0).sum(), -steps.clip(None, 0).sum()
    return Curve(
        size=np.copysign(effect.std() / unit, (effect - effect.mean()) @ column.argsort(kind="stable").argsort()),
        monotone=len(levels) < 3 and bool(min(rise, fall) <= WOBBLE * max(rise, fall)),
        parent=table.names[parent],
        levels=list(levels),
        line=_pairs(np.interp(xs, np.sort(column), np.sort(shown)), trace - effect.mean()),
        points=_pairs(shown[: len(errors)] + spread, effect[: len(errors)] - effect.mean() + errors),
    )


def _pairs(x: Array, y: Array) -> list[tuple[float, float]]:
    """Sorted, and rounded to what a small chart can show."""
    return sorted(zip(_rounded(x), _rounded(y), strict=True))


def _rounded(values: Array) -> list[float]:
    digits = 2 - floor(log10(float(np.ptp(values)) or 1.0))
    return values.astype(float).round(min(digits, 300)).tolist()
