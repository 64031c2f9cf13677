"""One hidden cause h of several errors: eⱼ = φⱼ(h) + noise, with h on a grid and smooth φ, fitted by EM.

With h of any distribution and noise of any shape, that covers mixed populations, the factor behind a questionnaire, a
curved confounder, and a cause that is measured with noise.
"""

from math import log
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.latent.em import GRID, State, exact_steps, normalised, pick, rough_steps
from cgsearch.models.mechanisms import fit_mechanism
from cgsearch.models.mechanisms.noise import fit_noise
from cgsearch.models.mechanisms.normals import even_chances
from cgsearch.models.mechanisms.numbers import Numeric
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array, standardise

FIRST_STEPS = 2
MORE_STEPS = 5, 30  # in each later stage of the rough fit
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
        return GRID[pick(self.posterior, chances)] + (chances[::-1] - 0.5) * (GRID[1] - GRID[0])


class _Errors(NamedTuple):
    """Of one family, at unit variance."""

    bounds: Array
    points: Array
    """One within each interval."""
    as_intervals: float
    """Their evidence without a hidden cause."""
    as_points: float


def fit_latent(work: Workspace, families: tuple[Family, ...], needed: float) -> Latent | None:
    """Behind the errors of these families; None as soon as it is clear that it cannot gain the nats `needed`."""
    slack = SLACK * len(families) * work.table.rows
    baseline = sum(_errors(work, family).as_points for family in families)
    for stage, share in enumerate((1, 1 / 2, 1 / 3)):
        if _roughly(work, families, stage).nats - baseline + share * slack < needed:
            return None
    return _exactly(work, families)


@cached
def _roughly(work: Workspace, families: tuple[Family, ...], stage: int) -> State:
    points = np.array([_errors(work, family).points for family in families])
    if stage:
        return rough_steps(points, _roughly(work, families, stage - 1).posterior, MORE_STEPS[stage - 1])
    # It starts along the first principal axis, along the column that goes with that most, and as two populations.
    axis = np.linalg.eigh(points @ points.T)[1][:, -1]
    hub = abs(axis).argmax()
    first = standardise(np.sign(axis[hub]) * axis @ points)
    starts = (first, 2), (points[hub], 2), (standardise(np.sign(first)), 50)
    logs = [-precision * (start - GRID[:, None]).T ** 2 for start, precision in starts]
    return max((rough_steps(points, normalised(each)[1], FIRST_STEPS) for each in logs), key=lambda state: state.nats)


@cached
def _exactly(work: Workspace, families: tuple[Family, ...]) -> Latent:
    bounds, points, apart, _ = map(np.array, zip(*(_errors(work, family) for family in families), strict=True))
    nats, posterior, curves = exact_steps(points, bounds, _roughly(work, families, len(MORE_STEPS)))
    return Latent(nats - apart.sum(), posterior, points - curves @ posterior.T)


@cached
def _errors(work: Workspace, family: Family) -> _Errors:
    mechanism, rows = fit_mechanism(work, family), work.table.values
    bounds = mechanism.error_bounds(rows) if isinstance(mechanism, Numeric) else mechanism.noise(rows).bounds
    fit = fit_noise(np.median([*bounds, np.zeros(len(rows))], axis=0), bounds)
    points = fit.noise.inverse(fit.normals.draws())
    centre, spread = points.mean(), points.std() or 1.0
    points = (points - centre) / spread
    width = 0.01
    as_points = fit_noise(points, points + np.array([[-width], [width]]) / 2).nats - len(rows) * log(width)
    return _Errors((bounds - centre) / spread, points, fit.nats, as_points)
