"""Noise with a shape of its own in each category of a parent.

Without it, a category would be fitted more freely as an effect than as a cause, and would pass for the effect.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from cgsearch.models.mechanisms.normals import FAR, Normals
from cgsearch.support.arrays import Array
from cgsearch.support.ramps import Ramp
from cgsearch.support.storing import Stored

ORDERS = np.arange(1, 11)[:, None]
VARIANCES = np.logspace(-3, 0.5, 8)[:, None, None]
GRID = np.linspace(-3, 3, 31)


@dataclass(frozen=True, eq=False)
class Tilt:
    """For each category of a node, a rising map of the noise: its values at `GRID`."""

    node: int
    tables: Stored

    def __call__(self, codes: Array, noise: Array, inverse: bool = False) -> Array:
        """All the maps lie side by side on one ramp."""
        offsets, far = 4 * FAR * np.arange(len(self.tables))[:, None], np.full((len(self.tables), 1), 1.5 * FAR)
        xs, ys = (np.hstack([-far, knots + 0 * far, far]) + offsets for knots in (GRID, self.tables))
        ramp = Ramp(xs.ravel(), ys.ravel())
        return (ramp.inverse if inverse else ramp)(noise + 4 * FAR * codes) - 4 * FAR * codes


def fit_tilt(node: int, codes: Array, levels: int, normals: Normals) -> tuple[Tilt, Normals, float] | None:
    """The tilt, the noise after it, and its Occam factor; None unless it pays.

    In category c, u = Φ(z) has the density 1 + Σₖ θₖ √2 cos(kπu), with θₖ ~ N(0, τ / k²) and τ learnt.
    """
    places = codes.astype(np.intp)
    waves, counts = _waves(ndtr(normals.draws())), np.bincount(places, minlength=levels)
    sums = np.array([np.bincount(places, wave - wave.mean(), levels) for wave in waves])
    ratios = counts * VARIANCES / ORDERS**2
    kept, squares = ratios / (1 + ratios), sums**2 / np.maximum(counts, 1)
    occam = np.log1p(ratios).sum(axis=(1, 2)) * (1 - 1 / levels) / 2  # the categories' tilts add up to none
    evidence = (kept * squares).sum(axis=(1, 2)) / 2 - occam
    if evidence[best := evidence.argmax()] < 2:
        return None
    edges = np.r_[0, ndtr(GRID), 1]
    densities = 1 + (kept[best] * sums / np.maximum(counts, 1)).T @ _waves((edges[1:] + edges[:-1]) / 2)
    chances = (np.maximum(densities, 0.02) * np.diff(edges)).cumsum(axis=1)
    tilt = Tilt(node, ndtri(chances[:, :-1] / chances[:, -1:]))
    tilted = Normals.between(tilt(codes, normals.bounds))
    cost = float(occam[best] + (kept[best] * (1 - kept[best]) * squares).sum() / 2) + 2
    return (tilt, tilted, cost) if tilted.log_likelihood - cost > normals.log_likelihood else None


def _waves(chances: Array) -> Array:
    return np.sqrt(np.float32(2)) * np.cos((np.pi * ORDERS * chances).astype(np.float32))
