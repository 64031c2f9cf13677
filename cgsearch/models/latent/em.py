"""The steps of EM for a hidden cause h on a grid: its posterior in each row, its distribution, and the curves φ."""

from functools import cache
from math import pi
from typing import NamedTuple

import numpy as np

from cgsearch.models.mechanisms.noise import fit_noise, parameter_cost
from cgsearch.models.mechanisms.normals import Normals, even_chances
from cgsearch.support.arrays import Array

GRID = np.linspace(-3.5, 3.5, 43)
CURVES = 10
CURVE_VARIANCES = np.r_[0, np.logspace(-3, 1, 5)]
MOST_SHAPE = 8  # parameters of the distribution of h, which has one for every two points that it covers
EXACT_STEPS = 10


class State(NamedTuple):
    nats: float
    posterior: Array
    curves: Array
    """Columns by the points of the grid."""


def rough_steps(points: Array, posterior: Array, steps: int) -> State:
    """EM with Gaussian noise and points for intervals, which takes two matrix products a step."""
    rows, nats = points.shape[1], -np.inf
    for _ in range(steps):
        counts = posterior.sum(axis=0, dtype=float)
        sums = (points.astype(np.float32) @ posterior).astype(float)
        variances = np.maximum(1 - (sums * sums / (counts + 1e-9)).sum(axis=1) / rows, 1e-3)
        curves, cost = _curves(counts, sums, variances)
        prior, prior_cost = _prior(counts)
        scaled = curves / variances[:, None]
        logs = (scaled.T.astype(np.float32) @ points.astype(np.float32)).T  # in this layout, rows sum fastest
        logs += (prior - (scaled * curves).sum(axis=0) / 2).astype(np.float32)
        likelihood, posterior = normalised(logs)
        likelihood -= rows / 2 * float((1 / variances + np.log(2 * pi * variances)).sum())
        before, nats = nats, likelihood - cost - prior_cost
        if abs(nats - before) < 0.3:
            break
    return State(nats, posterior, curves)


def exact_steps(points: Array, bounds: Array, state: State) -> State:
    """EM on the intervals' own chances. Each noise takes its shape from one draw of h for each row."""
    _, posterior, curves = state
    best = state._replace(nats=-np.inf)
    distinct = [np.unique(cells.sum(axis=0), return_index=True, return_inverse=True) for cells in bounds]
    for step in range(EXACT_STEPS):
        drawn = pick(posterior, np.roll(even_chances(len(posterior)), step))
        prior, cost = _prior(posterior.sum(axis=0, dtype=float))
        logs, expected, variances = prior + np.zeros(posterior.shape), [], []
        for column, cells, curve, (_, firsts, same) in zip(points, bounds, curves, distinct, strict=True):
            fit = fit_noise(column - curve[drawn], cells - curve[drawn])
            normals = Normals.between(fit.noise(cells[:, firsts, None] - curve))
            logs += np.log(normals.masses)[same]
            cost += fit.normals.log_likelihood - fit.nats
            expected.append((curve + fit.noise.inverse(normals.means))[same] if normals.wide else column[:, None])
            variances.append(fit.errors.var() + 1e-4)
        likelihood, posterior = normalised(logs)
        sums = np.array([(values * posterior).sum(axis=0) for values in expected])
        moved, occam = _curves(posterior.sum(axis=0, dtype=float), sums, np.array(variances))
        if (nats := likelihood - cost - occam) < best.nats + 1:
            return max(best, State(nats, posterior, curves), key=lambda state: state.nats)
        best, curves = State(nats, posterior, curves), moved
    return best


def _curves(counts: Array, sums: Array, variances: Array) -> tuple[Array, float]:
    """Each φ, a line and as much of a curve as has most evidence; and their Occam factors, as in `fit_ridge`."""
    functions = _functions() - (_functions() @ counts / counts.sum())[:, None]
    gram = functions * counts @ functions.T
    cross = sums @ functions.T / variances[:, None]
    widths = np.sqrt(np.column_stack([np.ones(len(CURVE_VARIANCES)), *[CURVE_VARIANCES] * CURVES]))
    spectra, axes = np.linalg.eigh(widths[:, :, None] * gram * widths[:, None])
    axes = widths[:, :, None] * axes
    projections = cross @ axes
    precisions = 1 + np.maximum(spectra, 0)[:, None] / variances[:, None]
    tuning = 2.0 * (CURVE_VARIANCES > 0)[:, None]  # nats, for choosing a variance other than none
    occams = (np.log(precisions) + (projections / precisions) ** 2).sum(axis=2) / 2 + tuning
    evidence = (projections**2 / precisions - np.log(precisions)).sum(axis=2) / 2 - tuning
    best = evidence.argmax(axis=0), np.arange(len(sums))
    weights = np.einsum("jkl,jl->jk", axes[best[0]], (projections / precisions)[best])
    return weights @ functions + (sums.sum(axis=1) / counts.sum())[:, None], float(occams[best].sum())


def _prior(counts: Array) -> tuple[Array, float]:
    """The log chances of h, and their cost: a Gaussian's, unless the counts pay for themselves."""
    gaussian, own = np.exp(-(GRID**2) / 2), counts + 0.05
    gaussian, own = np.log(gaussian / gaussian.sum()), np.log(own / own.sum())
    cost = parameter_cost(min(np.exp(-np.exp(own) @ own) / 2, MOST_SHAPE), round(counts.sum()))
    return (own, cost) if counts @ (own - gaussian) > cost else (gaussian, 0.0)


@cache
def _functions() -> Array:
    """h, and waves whose prior weight falls with their frequency."""
    orders = np.arange(1, CURVES + 1)[:, None]
    return np.vstack([GRID, np.cos(pi * orders * (GRID - GRID[0]) / np.ptp(GRID)) * np.minimum(2 / orders, 1) ** 2])


def normalised(logs: Array) -> tuple[float, Array]:
    """Σ log Σ exp along the rows, and their shares."""
    tops = logs.max(axis=1, keepdims=True)
    shares = np.exp(np.maximum(logs - tops, -30).astype(np.float32))
    totals = shares.sum(axis=1, keepdims=True)
    return float(tops.sum(dtype=float) + np.log(totals).sum(dtype=float)), shares / totals


def pick(posterior: Array, chances: Array) -> Array:
    return (posterior.cumsum(axis=1)[:, :-1] < chances[:, None]).sum(axis=1)
