"""How far a fitted mechanism's noise is from independent of its parents, as the model takes it to be."""

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtr

from cgsearch.graphs.structure import Family
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.regressors.basis import coarse_basis
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import standardise

SHAPES = 4
CHANCE = 22.0  # χ² on 16 degrees of freedom passes this once in seven


def misfit(work: Workspace, family: Family) -> float:
    """The nats that a freer mechanism would still gain, at the least.

    For each parent, n Σ corr(φⱼ, ψₖ)² is χ², where φ are polynomials of the noise's chance and ψ the parent's coarse
    basis. Half of its excess over chance estimates n times their mutual information.
    """
    rows = work.table.rows_of(family.node)
    chances = ndtr(Normals(fit_family(work, family).bounds.astype(float)).draws())
    shapes = standardise(legvander(2 * chances - 1, SHAPES)[:, 1:]).astype(np.float32)
    statistics = (
        np.square(coarse_basis(work, parent)[:, rows] @ shapes).sum() / len(shapes) for parent in family.parents
    )
    return sum(max(float(statistic) - CHANCE, 0.0) for statistic in statistics) / 2
