"""Linked mechanisms, fitted jointly.

Fitted alone, a mechanism takes in whatever its parents happen to explain of its neighbours' noises. At a bow, where a
neighbour is an ancestor, that is a bias; elsewhere it is a loss of precision. The joint fit gives it back:

    zⱼ ← zⱼ + Σₖ βₖ Hⱼ zₖ,    over the neighbours k,

where Hⱼ smooths on the parents of j, and β regresses zⱼ on what Hⱼ leaves of the zₖ (Robinson 1988).
"""

from dataclasses import dataclass
from math import log
from typing import Annotated, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from cgsearch.graphs.structure import Family
from cgsearch.models.functions import Sum
from cgsearch.models.mechanisms import Mechanism, fit_family, fit_mechanism
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.mechanisms.numbers import Numeric
from cgsearch.models.mechanisms.regimes import InRegimes
from cgsearch.models.regressors.basis import weighted_sum
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array
from cgsearch.support.storing import stored_as

SHRINK = 1 - 1e-4  # of a correlation, to keep identical noises finite
SHARP = 0.95  # the share of a noise's variance that its values must reveal, to stand for it


Teachers = tuple[tuple[Family, "Teachers"], ...]
"""The neighbours whose noise informs a fit, each with those that informed its own."""


class Joint(NamedTuple):
    """A node's noise after the joint fit."""

    scores: Array | None
    nats: float = 0.0
    """Gained in its own term."""
    parameters: float = 0.0
    weights: Array | None = None
    """Of the shift, on the regressor's features."""
    width: float = 1.0
    """The standard deviation of the shifted noise."""


@dataclass(frozen=True, eq=False)
class Shifted:
    """A mechanism whose noise is (z + shift(parents)) / width, for z its noise when fitted alone."""

    alone: Annotated[Mechanism, stored_as(Numeric | InRegimes)]
    shift: Sum
    width: float

    def value(self, rows: Array, noise: Array) -> Array:
        return self.alone.value(rows, noise * self.width - self.shift(rows))

    def noise(self, rows: Array) -> Normals:
        return Normals.between((self.alone.noise(rows).bounds + self.shift(rows)) / self.width)

    def log_unit(self, rows: Array) -> Array | float:
        return self.alone.log_unit(rows)


def jointly_fitted(work: Workspace, family: Family, teachers: Teachers) -> Mechanism:
    alone, joint = fit_mechanism(work, family), fit_jointly(work, family, teachers)
    if joint.weights is None:
        return alone
    return Shifted(alone, weighted_sum(work.regressor.features(work, family.parents) or [], joint.weights), joint.width)


def is_coarse(work: Workspace, family: Family) -> bool:
    return fit_family(work, family).sharpness < SHARP


@cached
def fit_jointly(work: Workspace, family: Family, teachers: Teachers) -> Joint:
    """The Occam factor of each parameter grows by ½ log 1 / (1 - R²), for R² what the neighbours explain."""
    fit = fit_family(work, family)
    own = fit.scores[0]
    others = [fit_jointly(work, *teacher).scores for teacher in teachers]
    has_features = family.parents and fit.ridges is not None and len(fit.ridges)
    if own is None or not has_features or not others or is_coarse(work, family):
        return Joint(own)
    features, unmixing, parameters = _smoother(work, family)
    noises, rows = np.array(others), len(own)
    projections = noises @ features.T
    products = (noises @ own - projections @ (features @ own)).astype(float)
    left = (noises @ noises.T - projections @ projections.T).astype(float) + np.eye(len(noises))
    slopes = dposv(left, products)[1]
    weights = slopes.astype(np.float32) @ projections
    shift = weights @ features
    scores = own + shift
    variance = float(scores @ scores) / rows
    prior = float(weights @ weights - shift @ shift) / 2
    occam = -parameters / 2 * log(max(1 - slopes @ products / rows, 1 - SHRINK))
    nats = -fit.bounds.shape[1] / 2 * log(variance) - prior - occam
    return Joint(scores / np.float32(variance**0.5), nats, parameters, weights @ unmixing, variance**0.5)


@cached
def _smoother(work: Workspace, family: Family) -> tuple[Array, Array, float]:
    """U = L⁻¹Φ, so that H = UᵀU; L⁻¹; and the trace of H. Φ are the features, without any surface."""
    table, ridges = work.table, np.asarray(fit_family(work, family).ridges)
    features = np.concatenate([part.values for part in work.regressor.features(work, family.parents) or []])
    if table.weights is not None:
        features = features - features[:, table.rows_of(family.node)].mean(axis=1, keepdims=True)
        features *= table.weights[:, family.node]
    gram = (features @ features.T).astype(float)
    gram += np.diag(ridges[: len(gram)] + 1e-5 * gram.diagonal())
    unmixing = np.tril(dtrtri(dpotrf(gram, lower=1)[0], lower=1)[0]).astype(np.float32)
    smoother = unmixing @ features
    return smoother, unmixing, float(np.vdot(smoother, smoother))
