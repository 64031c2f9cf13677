"""Errors whose size depends on the parents."""

import numpy as np

from cgsearch.arrays import Array
from cgsearch.regressors.base import Fit
from cgsearch.regressors.basis import COARSE_FUNCTIONS, basis, coarse_basis
from cgsearch.regressors.ridge import fit_ridge
from cgsearch.structure import Nodes
from cgsearch.workspace import Workspace

PRICE = 2.0
FUNCTIONS = 8
LEVEL = 1
GATE = 4
SOFT = 0.05
AMP = 1.15
AGAIN = 1
from functools import cache

from cgsearch.arrays import normal_scores
from cgsearch.regressors.basis import smooth_functions


@cache
def _level_functions(rows):
    z = normal_scores(np.arange(rows))
    return np.vstack([z, smooth_functions(z, z)[:6]], dtype=np.float32)


def rescale(work: Workspace, errors: Array, fitted: Array, parents: Nodes) -> Fit | None:
    """The errors divided by a scale s(parents), and what s costs; None where one scale plainly serves all rows.

    log s is a smooth additive fit to log|e|, softened near zero. It has mean 0, so the Jacobian Π 1/s is 1.
    """
    rows = len(errors)
    squares = errors * errors
    size = np.log(squares + SOFT * float(np.abs(errors).sum() / rows) ** 2 + 1e-300) / 2
    size -= size.sum() / rows
    nats = [((coarse_basis(work, parent) @ size.astype(np.float32)) ** 2).sum() for parent in parents]
    threshold = (COARSE_FUNCTIONS + 5) * float(size @ size)
    blocks = [basis(work, parent)[:FUNCTIONS] for parent, own in zip(parents, nats, strict=True) if own > threshold]
    if not blocks:
        return None
    if LEVEL:
        rank = np.empty(rows, np.intp)
        rank[fitted.argsort()] = np.arange(rows)
        blocks.append(_level_functions(rows)[:, rank])
    features = np.concatenate(blocks)
    weights, cost, *_ = fit_ridge(features, size, [len(block) for block in blocks], updates=2)
    log_scale = AMP * (weights @ features)  # the softening flattens the fit by about this much
    left = size - log_scale / AMP
    if rows / 2 * np.log((size @ size) / (left @ left)) < cost + GATE:
        return None
    if AGAIN and log_scale.std() > 0.3:
        e = errors * np.exp(-log_scale)
        size = np.log(e * e + SOFT * np.abs(e).mean() ** 2) / 2 * AMP + log_scale
        weights, cost, *_ = fit_ridge(features, size - size.mean(), [len(block) for block in blocks], updates=2)
        log_scale = weights @ features
    return Fit(errors * np.exp(-log_scale), cost + PRICE)
