"""Draws the blanks of rows from a model, given the rest of each row."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp, ndtri, softmax

from cgsearch.models.equations import Equations, Setting
from cgsearch.support.arrays import Array
from cgsearch.tables.blanks.stand_ins import blank_columns

CANDIDATES = 12  # for one cell in one sweep
VERSIONS = 512  # of a row whose blanks are averaged over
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


def completions(equations: Equations, rows: Array) -> tuple[Array, Array]:
    """Many versions of each row with its NaNs drawn from their mechanisms, and the log of each one's weight:

        p(row) / Π p(drawn value | parents),

    whose mean is the density of the cells that were seen. Both have the versions first. All rows share one even
    spread of noises, so that a row's outcome does not depend on the rows beside it.
    """
    trials = np.asfortranarray(np.tile(rows, (VERSIONS, 1)))
    blank, weights, rng = np.isnan(trials), np.zeros(len(trials)), np.random.default_rng(0)
    trials[blank] = 0
    for node in equations.order:
        noise = rng.permutation(ndtri((np.arange(VERSIONS) + 0.5) / VERSIONS)).repeat(len(rows))
        if (mechanism := equations.mechanisms[node]) and (gaps := blank[:, node]).any():
            trials[gaps, node] = mechanism.value(trials[gaps], noise[gaps])
            weights[gaps] -= np.log(mechanism.noise(trials[gaps]).masses) + mechanism.log_unit(trials[gaps])
    weights += equations.log_likelihood(trials)
    return trials.reshape(VERSIONS, *rows.shape), weights.reshape(VERSIONS, -1)


def seen_log_likelihood(equations: Equations, rows: Array) -> Array:
    """Of the cells that are not NaN."""
    return logsumexp(completions(equations, rows)[1], axis=0) - np.log(VERSIONS)


def typical_counterfactual(equations: Equations, rows: Array, do: Setting, categorical: Sequence[bool]) -> Array:
    """Over the completions of each row, the median of each number and the most probable of each category."""
    trials, weights = completions(equations, rows)
    changed = equations.counterfactual(trials.reshape(-1, rows.shape[1]), do).reshape(trials.shape)
    chances, typical = softmax(weights, axis=0), np.empty(rows.shape)
    for node, values in enumerate(np.moveaxis(changed, 2, 0)):
        if categorical[node]:
            shares = [(chances * (values == code)).sum(axis=0) for code in range(int(values.max()) + 1)]
            typical[:, node] = np.argmax(shares, axis=0)
        else:
            typical[:, node] = np.quantile(values, 0.5, axis=0, weights=chances, method="inverted_cdf")
    return typical
