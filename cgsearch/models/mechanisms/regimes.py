"""Mechanisms that differ in some regimes.

Each regime has an indicator, and a family takes those that pay as further parents. So a search never sees them, a
mechanism pays only for the regimes in which it differs, and choosing these takes one pass over the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log
from typing import Annotated

import numpy as np

from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.mechanisms.base import Fitted, Mechanism
from cgsearch.models.mechanisms.categories import Categorical
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.mechanisms.numbers import Numeric
from cgsearch.models.regressors.basis import coarse_basis
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array
from cgsearch.support.storing import stored_as
from cgsearch.tables.table import Regime

MOST_ROUNDS = 3
UNINTENDED = 8.0  # nats against a further shift in a regime whose targets the user named


@dataclass(frozen=True, eq=False)
class InRegimes:
    """A mechanism that reads indicators of regimes: that of code c in column `start + c`."""

    inner: Annotated[Mechanism, stored_as(Numeric | Categorical)]
    reads: Nodes
    """The node and its parents."""
    regime: int
    start: int
    codes: Nodes

    def widened(self, rows: Array) -> Array:
        wide = np.zeros((len(rows), self.start + max(self.codes) + 1), order="F")
        wide[:, self.reads] = rows[:, self.reads]
        wide[:, np.add(self.start, self.codes)] = rows[:, [self.regime]] == self.codes
        return wide

    def value(self, rows: Array, noise: Array) -> Array:
        return self.inner.value(self.widened(rows), noise)

    def noise(self, rows: Array) -> Normals:
        return self.inner.noise(self.widened(rows))

    def log_unit(self, rows: Array) -> Array | float:
        return self.inner.log_unit(self.widened(rows))


def fit_in_regimes(
    work: Workspace, family: Family, regime: Regime, fit: Callable[[Workspace, Family], tuple[Mechanism, Fitted]]
) -> tuple[Mechanism, Fitted]:
    """Fit, see in which regimes the noise strays from the control's mechanism, and fit again, until those repeat.

    Each shift that the user did not name costs the log of the number of pairs of a regime and a column.
    """
    table, wide = work.table, _with_indicators(work)
    node, parents = family
    known = tuple(code for code, target in regime.nudged if target == node)
    rows = np.arange(table.rows)[table.rows_of(node)]
    count = len(table.levels[regime.node])
    prices = np.full(count, log(table.size * count))
    prices[[code for code, _ in regime.cut + regime.nudged]] += UNINTENDED
    prices[list(known)] = 0
    codes = table.column(regime.node)[rows].astype(np.intp)
    lines = [coarse_basis(wide, parent)[0, rows] for parent in parents]
    fits, starts = dict[Nodes, tuple[Mechanism, Fitted]](), [known]
    if clocks := {table.names.index(each.name) for each in table.timed if each.column is None}.intersection(parents):
        # A trend bends to follow a step, and leaves no noise that strays.
        timeless = Family(node, tuple(parent for parent in parents if parent not in clocks))
        starts.append(fit_in_regimes(work, timeless, regime, fit)[1].shifts)
    for shifts in starts:
        most = len(fits) + MOST_ROUNDS + 1
        while shifts not in fits and len(fits) < most:
            mechanism, fitted = fit(wide, Family(node, (*parents, *(table.size + code for code in shifts))))
            noise = Normals(fitted.bounds.astype(float)).means
            if shifts:
                mechanism = InRegimes(mechanism, (node, *parents), regime.node, table.size, shifts)
                moved = np.isin(codes, shifts)
                if moved.any():
                    as_control = table.values[rows[moved]]
                    as_control[:, regime.node] = 0
                    noise[moved] = mechanism.noise(as_control).means
            fits[shifts] = mechanism, fitted._replace(nats=fitted.nats - prices[list(shifts)].sum(), shifts=shifts)
            shifts = _strays(noise, lines, codes, known, prices)
    return max(fits.values(), key=lambda found: found[1].nats)


def _strays(noise: Array, lines: list[Array], codes: Array, known: Nodes, prices: Array) -> Nodes:
    """The regimes whose noise gains by a mean, a variance or a slope of its own, against the pool of the others.

    They start as those that differ from the control alone, and the best change is made until none gains.
    """
    count = len(prices)
    sums = np.array([np.bincount(codes, noise**power, count) for power in range(3)], float)
    sizes = np.maximum(sums[0], 1)
    occam, slopes = np.log(sizes) / 2, np.zeros(count)
    centred = noise - (sums[1] / sizes)[codes]
    for line in lines:
        products = centred * (line - (np.bincount(codes, line, count) / sizes)[codes])
        nats = np.bincount(codes, products, count) ** 2 / (np.bincount(codes, products**2, count) + 1e-9) / 2
        slopes += np.maximum(nats - 2 * occam, 0)

    def gains(pools: Array) -> Array:
        (own, n), (rest, m), (both, _) = map(_squares, (sums, pools, sums + pools))
        by_mean = (n + m) / 2 * np.log(both / (own + rest))
        by_variance = (n + m) * np.log((own + rest) / (n + m)) - n * np.log(own / n) - m * np.log(rest / m)
        return by_mean + np.maximum(by_variance / 2 - 2 * occam, 0) + slopes - occam - prices

    free, apart = sums[0] > 0, np.isin(np.arange(count), known)
    free[[0, *known]] = False
    apart |= free & (gains(sums[:, :1]) > 0)
    for _ in range(2 * count):
        changes = gains(sums[:, ~apart].sum(axis=1, keepdims=True) - sums * ~apart) * np.where(apart, -1, 1) * free
        if changes.max() <= 0:
            break
        apart[changes.argmax()] ^= True
    return tuple(np.flatnonzero(apart).tolist())


def _squares(sums: Array) -> tuple[Array, Array]:
    """From Σ1, Σz and Σz²: the squares about the mean, and the rows, each with one more row of unit variance."""
    return sums[2] - sums[1] ** 2 / np.maximum(sums[0], 1) + 1, sums[0] + 1


@cached
def _with_indicators(work: Workspace) -> Workspace:
    table = work.table
    assert table.regime
    labels = table.levels[table.regime.node]
    indicators = table.values[:, [table.regime.node]] == np.arange(len(labels))
    wide = replace(
        table,
        names=(*table.names, *labels),
        values=np.asfortranarray(np.hstack([table.values, indicators])),
        levels=(*table.levels, *[("no", "yes")] * len(labels)),
        regime=None,
    )
    return Workspace(wide, work.regressor, work.seed, work.cache)
