"""Features for parents whose effects do not add."""

import numpy as np
from scipy.linalg.lapack import dpstrf, dtrtri

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.basis import coarse_basis, coordinates
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

PRODUCTS = 3  # functions of each parent that the test multiplies
SIGNIFICANT = 22.0  # χ² on 9 degrees of freedom passes this once in a hundred
SUGGESTIVE = 15.0  # enough to join a surface that is fitted anyway
WIDTH = 1.3
MOST_PARENTS = 8  # past this many, a surface gets no more features


def interacting(work: Workspace, errors: Array, parents: Nodes) -> Nodes:
    """The parents in a pair whose products f(a) g(b) explain some of an additive fit's errors e.

    Each product adds its score statistic (Σ f g e)² / Σ (f g e)², which allows for unequal error variances.
    """
    count = len(parents)
    functions = np.concatenate([coarse_basis(work, parent)[:PRODUCTS, : len(errors)] for parent in parents])
    weighted = functions * (errors / np.sqrt(errors @ errors + 1e-300)).astype(np.float32)
    statistics = (weighted @ functions.T) ** 2 / ((weighted * weighted) @ (functions * functions).T + 1e-20)
    by_pair = statistics.reshape(count, PRODUCTS, count, PRODUCTS).sum(axis=(1, 3))
    np.fill_diagonal(by_pair, 0)
    if by_pair.max() < SIGNIFICANT:
        return ()
    return tuple(parent for parent, best in zip(parents, by_pair.max(axis=0), strict=True) if best > SUGGESTIVE)


def surface_groups(work: Workspace, parents: Nodes, rank: int) -> list[Array]:
    """Nyström features L⁻¹ k(centres, x) of a Gaussian kernel on several parents: the broad ones and the fine ones.

    The centres are the first rows, `rank` for each parent. A pivoted Cholesky factor L orders the features from broad
    to fine. Giving the fine ones a prior variance of their own does the job of a second kernel width.
    """
    points = np.concatenate([coordinates(work, parent) for parent in parents]) / (WIDTH * len(parents) ** 0.25)
    centres = points[:, : min(rank * min(len(parents), MOST_PARENTS), work.table.rows // 4 + 1)]
    root, order, kept, _ = dpstrf(_gaussian_kernel(centres, centres, np.float64), tol=1e-5, lower=1)
    whitener = np.tril(dtrtri(root[:kept, :kept], lower=1)[0]).astype(np.float32)
    kernel, broad = _gaussian_kernel(centres[:, order[:kept] - 1], points, np.float32), kept // 3
    kernel -= kernel.mean(axis=1, keepdims=True)
    return [whitener[:broad, :broad] @ kernel[:broad], whitener[broad:] @ kernel]


def _gaussian_kernel(a: Array, b: Array, dtype: type) -> Array:
    """exp(-|a - b|² / 2) between columns, with the squares folded into one matrix product."""
    left: Array = np.vstack([a, -0.5 * (a * a).sum(axis=0), np.ones(a.shape[1])], dtype=dtype)
    right: Array = np.vstack([b, np.ones(b.shape[1]), -0.5 * (b * b).sum(axis=0)], dtype=dtype)
    exponent = left.T @ right
    return np.exp(np.maximum(exponent, -25, out=exponent), out=exponent)  # denormal numbers are slow
