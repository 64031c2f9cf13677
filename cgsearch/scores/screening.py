"""Cheap tests that tell a search which edges are worth a fit."""

import numpy as np
from scipy.linalg.lapack import dposv

from cgsearch.arrays import Array
from cgsearch.regressors.basis import COARSE_FUNCTIONS, coarse_basis
from cgsearch.structure import Family, Pair
from cgsearch.workspace import Workspace, cached

SLACK = 1.5
DROP = 10
MOST_ROWS = 4000  # enough to rank candidates; statistics are scaled up to the whole table


def parent_prospects(work: Workspace, family: Family, errors: Array, price: float) -> list[float]:
    """For each column, about how many nats it would gain as one more parent, less `price`.

    `errors` are the family's errors as normal scores e. The gain is half the score statistic for the column's coarse
    basis predicting e, given the parents. To that is added whatever is beyond chance in its predicting e² (a change
    of scale) and e times each parent (an interaction). Dropping a parent is always worth a try.
    """
    functions, gram = _screen(work)
    rows = functions.shape[1]
    errors = errors[:rows].astype(np.float32)
    own = (np.array(family.parents, int)[:, None] * COARSE_FUNCTIONS + np.arange(COARSE_FUNCTIONS)).ravel()
    targets = np.vstack([errors, (errors * errors - 1) * np.float32(0.5**0.5), errors * functions[own[::4]]])
    products = functions @ targets.T
    mean, fresh = products[:, 0], 1.0
    if family.parents:
        overlap = gram[own]
        explained = dposv(overlap[:, own] + 1e-3 * np.eye(len(own)), overlap)[1]
        mean, fresh = mean - mean[own] @ explained, np.maximum(1 - (overlap * explained).sum(axis=0), 0.01)
    statistics = products * products
    statistics[:, 0] = mean * mean / fresh
    nats = statistics.reshape(-1, COARSE_FUNCTIONS, len(targets)).sum(axis=1) / (2 * rows)
    chance = COARSE_FUNCTIONS / 2
    gains = (
        chance + (nats[:, 0] - chance + np.maximum(nats[:, 1:] - 2 * chance, 0).sum(axis=1)) * work.table.rows / rows
    )
    gains += SLACK * max(len(family.parents) - 2, 0)
    gains[list(family.parents)] = 2 * price + DROP
    return (gains.astype(float) - price).round(2).tolist()


def link_prospects(errors: Array, price: float) -> list[Pair]:
    """The pairs of rows of `errors` (at unit variance) whose correlation r has n r² / 2 > `price`."""
    products = errors @ errors.T
    return [(a, b) for a, b in np.argwhere(np.triu(products**2 > 2 * price * errors.shape[1], 1)).tolist()]


@cached
def _screen(work: Workspace) -> tuple[Array, Array]:
    """Every column's coarse basis on the first rows, and their correlations."""
    functions = np.concatenate([coarse_basis(work, node)[:, :MOST_ROWS] for node in range(work.table.size)])
    return functions, functions @ functions.T / np.float32(functions.shape[1])
