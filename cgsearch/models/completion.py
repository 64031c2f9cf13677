"""Draws the blanks of rows from a model, given the rest of each row."""

import numpy as np
from numpy.random import Generator

from cgsearch.models.equations import Equations
from cgsearch.support.arrays import Array
from cgsearch.tables.blanks import blank_columns

CANDIDATES = 12
BLOCK_ROWS = 2000  # handled at once, each with all its candidates


def complete(
    equations: Equations, rows: Array, blank: Array, rng: Generator, sweeps: int = 1, weights: Array | None = None
) -> Array:
    """The rows with their `blank` cells drawn again, by Gibbs sampling from the values that they hold now.

    A blank that holds NaN starts from its own mechanism. `weights` are a table's: a cell that does not count for its
    mechanism stays as it is and says nothing of its parents. An input stays too.
    """
    rows = np.array(rows, float, order="F")
    for node in equations.order:
        if (mechanism := equations.mechanisms[node]) and (empty := np.isnan(rows[:, node])).any():
            rows[empty, node] = mechanism.value(np.nan_to_num(rows[empty]), rng.standard_normal(empty.sum()))
    counts = np.ones(rows.shape, bool) if weights is None else weights
    for node in blank_columns(rows, blank) * sweeps:
        places = np.flatnonzero(blank[:, node] & counts[:, node])
        for start in range(0, len(places), BLOCK_ROWS):
            block = places[start : start + BLOCK_ROWS]
            rows[block, node] = _draw(equations, node, rows[block], counts[block], rng)
    return rows


def _draw(equations: Equations, node: int, rows: Array, counts: Array, rng: Generator) -> Array:
    """Choose among the present value and fresh ones from the node's mechanism, in proportion to

        p(row) / p(value | parents).

    That leaves the cell's distribution given the rest of its row unchanged (Andrieu et al. 2018).
    """
    if not (mechanism := equations.mechanisms[node]):
        return rows[:, node]
    heard = {child for child, parents in enumerate(equations.parents) if node in parents}
    linked = any(node in dependence.nodes for dependence in equations.dependences)
    if not (heard or linked):
        return mechanism.value(rows, rng.standard_normal(len(rows)))
    trials = np.asfortranarray(np.tile(rows, (CANDIDATES, 1)))
    trials[len(rows) :, node] = mechanism.value(trials, rng.standard_normal(len(trials)))[len(rows) :]
    terms = equations.abduct(trials, heard | {node} if linked else heard, np.tile(counts, (CANDIDATES, 1)))
    odds = sum(chances for _, _, chances in terms) - (np.log(mechanism.noise(trials).masses) if linked else 0)
    chosen = (odds + rng.gumbel(size=len(trials))).reshape(CANDIDATES, -1).argmax(axis=0)
    return trials[:, node].reshape(CANDIDATES, -1)[chosen, np.arange(len(rows))]
