"""Features for parents whose effects do not add."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dpstrf, dtrtri

from cgsearch.graphs.structure import Nodes
from cgsearch.models.functions import Surface
from cgsearch.models.regressors.basis import Features, axis, coarse_basis, position
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Rows

PRODUCTS = 3  # functions of each parent that the test multiplies
SIGNIFICANT = 22.0  # χ² on 9 degrees of freedom passes this once in a hundred
SUGGESTIVE = 15.0  # enough to join a surface that is fitted anyway
WIDTH = 1.3
MOST_PARENTS = 8  # past this many, a surface gets no more features
FEWEST_CENTRES, CENTRES_PER_NAT = 20, 1000  # for each nat a row: a faint interaction needs no fine surface


class Interaction(NamedTuple):
    parents: Nodes
    strength: float
    """The nats a row that their products gain, each by itself."""


def interacting(work: Workspace, parents: Nodes, errors: Array, rows: Rows) -> Interaction | None:
    """The parents in a pair whose products f(a) g(b) explain some of an additive fit's errors e.

    Each product adds its score statistic (Σ f g e)² / Σ (f g e)², which allows for unequal error variances.
    """
    count = len(parents)
    functions = np.concatenate([coarse_basis(work, parent)[:PRODUCTS, rows] for parent in parents])
    weighted = functions * (errors / np.sqrt(errors @ errors + 1e-300)).astype(np.float32)
    statistics = (weighted @ functions.T) ** 2 / ((weighted * weighted) @ (functions * functions).T + 1e-20)
    by_pair = statistics.reshape(count, PRODUCTS, count, PRODUCTS).sum(axis=(1, 3))
    np.fill_diagonal(by_pair, 0)
    if by_pair.max() < SIGNIFICANT:
        return None
    joined = tuple(parent for parent, best in zip(parents, by_pair.max(axis=0), strict=True) if best > SUGGESTIVE)
    return Interaction(joined, float(np.maximum(by_pair - PRODUCTS**2, 0).sum()) / 4 / len(errors))


def surface(work: Workspace, interaction: Interaction, rank: int) -> Features:
    """Nyström features L⁻¹ k(centres, x) of a Gaussian kernel on several parents: the broad ones and the fine ones.

    The centres are the first rows, up to `rank` for each parent, rounded so that a saved model gives no row away. A
    pivoted Cholesky factor L orders the features from broad to fine. Giving the fine ones a prior variance of their own
    does the job of a second kernel width.
    """
    parents, needed = interaction.parents, FEWEST_CENTRES + round(CENTRES_PER_NAT * interaction.strength)
    points = np.concatenate([position(work, parent) for parent in parents])
    count = min(needed, rank * min(len(parents), MOST_PARENTS), work.table.rows // 4 + 1)
    axes, centres = tuple(axis(work, parent) for parent in parents), (4 * points[:, :count]).round() / 4
    source = Surface(axes, centres, WIDTH * len(parents) ** 0.25)
    ties = np.diag(np.linspace(1e-6, 0, count))  # between pivots, which rounding would else decide
    root, order, kept, _ = dpstrf(source.at(centres) + ties, tol=1e-5, lower=1)
    source = replace(source, centres=centres[:, order[:kept] - 1])
    whitener = np.tril(dtrtri(root[:kept, :kept], lower=1)[0]).astype(np.float32)
    bumps = source.at(points, np.float32)
    bumps -= (means := bumps.mean(axis=1, keepdims=True))
    sizes = tuple(filter(None, (kept // 3, kept - kept // 3)))
    return Features(
        source,
        np.hstack([-whitener @ means, whitener]),
        strmm(1.0, whitener.T, bumps.T, side=1, overwrite_b=1).T,
        sizes,
    )
