"""One hidden cause h of several errors: eⱼ = φⱼ(h) + noise, with h on a grid and smooth φ, fitted by EM.

With h of any distribution and noise of any shape, that covers mixed populations, the factor behind a questionnaire, a
curved confounder, and a cause that is measured with noise.
"""

from functools import cache
from math import log, pi
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.mechanisms import fit_mechanism
from cgsearch.models.mechanisms.noise import fit_noise, parameter_cost
from cgsearch.models.mechanisms.normals import Normals, even_chances
from cgsearch.models.mechanisms.numbers import Numeric
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array, standardise

GRID = np.linspace(-3.5, 3.5, 43)
CURVES = 10
CURVE_VARIANCES = np.r_[0, np.logspace(-3, 1, 5)]
MOST_SHAPE = 8  # parameters of the distribution of h, which has one for every two points that it covers
FIRST_STEPS, MORE_STEPS, EXACT_STEPS = 2, (5, 30), 10
SLACK = 0.15  # nats for each row and column, which later steps may yet gain


class Latent(NamedTuple):
    nats: float
    """The log marginal likelihood, less that of independent errors."""
    posterior: Array
    """Rows by the points of the grid."""
    residuals: Array
    """For each column, what the expected φ leaves."""

    @property
    def means(self) -> Array:
        return self.posterior @ GRID

    def draws(self) -> Array:
        chances = even_chances(len(self.posterior))
        return GRID[_pick(self.posterior, chances)] + (chances[::-1] - 0.5) * (GRID[1] - GRID[0])


class _State(NamedTuple):
    nats: float
    posterior: Array
    curves: Array
    """Columns by the points of the grid."""


def fit_latent(work: Workspace, families: tuple[Family, ...], needed: float) -> Latent | None:
    """Behind the errors of these families; None as soon as it is clear that it cannot gain the nats `needed`."""
    slack = SLACK * len(families) * work.table.rows
    baseline = sum(_errors(work, family)[3] for family in families)
    for stage, share in enumerate((1, 1 / 2, 1 / 3)):
        if _roughly(work, families, stage).nats - baseline + share * slack < needed:
            return None
    return _exactly(work, families)


@cached
def _roughly(work: Workspace, families: tuple[Family, ...], stage: int) -> _State:
    points = np.array([_errors(work, family)[1] for family in families])
    if stage:
        return _rough(points, _roughly(work, families, stage - 1).posterior, MORE_STEPS[stage - 1])
    # It starts along the first principal axis, along the column that goes with that most, and as two populations.
    axis = np.linalg.eigh(points @ points.T)[1][:, -1]
    first = standardise(np.sign(axis[hub := abs(axis).argmax()]) * axis @ points)
    starts = (first, 2), (points[hub], 2), (standardise(np.sign(first)), 50)
    logs = [-precision * (start - GRID[:, None]).T ** 2 for start, precision in starts]
    return max((_rough(points, _normalised(each)[1], FIRST_STEPS) for each in logs), key=lambda state: state.nats)


@cached
def _exactly(work: Workspace, families: tuple[Family, ...]) -> Latent:
    bounds, points, apart, _ = map(np.array, zip(*(_errors(work, family) for family in families), strict=True))
    nats, posterior, curves = _exact(points, bounds, _roughly(work, families, len(MORE_STEPS)))
    return Latent(nats - apart.sum(), posterior, points - curves @ posterior.T)


@cached
def _errors(work: Workspace, family: Family) -> tuple[Array, Array, float, float]:
    """Their bounds and one point within each, at unit variance; and their own evidence, as intervals and as points."""
    mechanism, rows = fit_mechanism(work, family).mechanism, work.table.values
    bounds = mechanism.error_bounds(rows) if isinstance(mechanism, Numeric) else mechanism.noise(rows).bounds
    fit = fit_noise(np.median([*bounds, np.zeros(len(rows))], axis=0), bounds)
    points = fit.noise.inverse(fit.normals.draws())
    centre, spread = points.mean(), points.std() or 1.0
    points, width = (points - centre) / spread, 0.01
    as_points = fit_noise(points, points + np.array([[-width], [width]]) / 2).nats - len(rows) * log(width)
    return (bounds - centre) / spread, points, fit.nats, as_points


def _rough(points: Array, posterior: Array, steps: int) -> _State:
    """EM with Gaussian noise and points for intervals, which takes two matrix products a step."""
    rows, nats = points.shape[1], -np.inf
    for _ in range(steps):
        counts, sums = posterior.sum(axis=0, dtype=float), (points.astype(np.float32) @ posterior).astype(float)
        variances = np.maximum(1 - (sums * sums / (counts + 1e-9)).sum(axis=1) / rows, 1e-3)
        curves, cost = _curves(counts, sums, variances)
        prior, prior_cost = _prior(counts)
        scaled = curves / variances[:, None]
        logs = (scaled.T.astype(np.float32) @ points.astype(np.float32)).T  # in this layout, rows sum fastest
        logs += (prior - (scaled * curves).sum(axis=0) / 2).astype(np.float32)
        likelihood, posterior = _normalised(logs)
        before, nats = (
            nats,
            likelihood - rows / 2 * float((1 / variances + np.log(2 * pi * variances)).sum()) - cost - prior_cost,
        )
        if abs(nats - before) < 0.3:
            break
    return _State(nats, posterior, curves)


def _exact(points: Array, bounds: Array, state: _State) -> _State:
    """EM on the intervals' own chances. Each noise takes its shape from one draw of h for each row."""
    best, (_, posterior, curves) = state._replace(nats=-np.inf), state
    distinct = [np.unique(cells.sum(axis=0), return_index=True, return_inverse=True) for cells in bounds]
    for step in range(EXACT_STEPS):
        counts, drawn = (
            posterior.sum(axis=0, dtype=float),
            _pick(posterior, np.roll(even_chances(len(posterior)), step)),
        )
        prior, cost = _prior(counts)
        logs, expected, variances = prior + np.zeros(posterior.shape), [], []
        for column, cells, curve, (_, firsts, same) in zip(points, bounds, curves, distinct, strict=True):
            fit = fit_noise(column - curve[drawn], cells - curve[drawn])
            normals = Normals.between(fit.noise(cells[:, firsts, None] - curve))
            logs += np.log(normals.masses)[same]
            cost += fit.normals.log_likelihood - fit.nats
            expected.append((curve + fit.noise.inverse(normals.means))[same] if normals.wide else column[:, None])
            variances.append(fit.errors.var() + 1e-4)
        likelihood, posterior = _normalised(logs)
        sums = np.array([(values * posterior).sum(axis=0) for values in expected])
        moved, occam = _curves(posterior.sum(axis=0, dtype=float), sums, np.array(variances))
        if (nats := likelihood - cost - occam) < best.nats + 1:
            return max(best, _State(nats, posterior, curves), key=lambda state: state.nats)
        best, curves = _State(nats, posterior, curves), moved
    return best


def _curves(counts: Array, sums: Array, variances: Array) -> tuple[Array, float]:
    """Each φ, a line and as much of a curve as has most evidence; and their Occam factors, as in `fit_ridge`."""
    functions = _functions() - (_functions() @ counts / counts.sum())[:, None]
    gram, cross = functions * counts @ functions.T, sums @ functions.T / variances[:, None]
    widths = np.sqrt(np.column_stack([np.ones(len(CURVE_VARIANCES)), *[CURVE_VARIANCES] * CURVES]))
    spectra, axes = np.linalg.eigh(widths[:, :, None] * gram * widths[:, None])
    axes = widths[:, :, None] * axes
    projections, precisions = cross @ axes, 1 + np.maximum(spectra, 0)[:, None] / variances[:, None]
    occams = (np.log(precisions) + (projections / precisions) ** 2).sum(axis=2) / 2 + 2.0 * (CURVE_VARIANCES > 0)[
        :, None
    ]
    evidence = (projections**2 / precisions - np.log(precisions)).sum(axis=2) / 2 - 2.0 * (CURVE_VARIANCES > 0)[:, None]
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


def _normalised(logs: Array) -> tuple[float, Array]:
    """Σ log Σ exp along the rows, and their shares."""
    tops = logs.max(axis=1, keepdims=True)
    shares = np.exp(np.maximum(logs - tops, -30).astype(np.float32))
    totals = shares.sum(axis=1, keepdims=True)
    return float(tops.sum(dtype=float) + np.log(totals).sum(dtype=float)), shares / totals


def _pick(posterior: Array, chances: Array) -> Array:
    return (posterior.cumsum(axis=1)[:, :-1] < chances[:, None]).sum(axis=1)
