"""Stand-ins for a family's term that are cheap enough to search orders with: tables of counts, and straight lines."""

from math import log, prod
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.mechanisms.categories import cases_of
from cgsearch.models.mechanisms.chances import table_evidence
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, coarse_basis
from cgsearch.models.regressors.ridge import TUNING
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.screening import explained_shares, screen_of
from cgsearch.support.arrays import Array

MOST_COLUMNS, MOST_CELLS = 200, 1_000_000
MOST_BEND = 0.01  # what curves explain of the columns, as a share of what lines do


def toggle_gains(work: Workspace, family: Family) -> Array | None:
    """For each column, the nats gained by adding it as a parent or, if it is one, by dropping it.

    None unless the rows are all alike, and the columns are all categories or all numbers that go together in lines.
    """
    table = work.table
    if table.size > MOST_COLUMNS or table.groupings or table.regime or table.weights is not None:
        return None
    if all(table.levels):
        return _by_counts(work, family)
    return _by_lines(work, family) if is_straight(work) else None


def _by_counts(work: Workspace, family: Family) -> Array:
    """As in `fit_table`."""
    node, parents = family

    def bdeu(parents: Nodes, extended: bool) -> Array:
        return _joint(work, tuple(sorted([*parents, node])), extended) - _joint(work, parents, extended)

    gains = bdeu(parents, True)
    for parent in parents:
        [gains[parent]] = bdeu(tuple(other for other in parents if other != parent), False)
    return gains - bdeu(parents, False)


@cached
def _joint(work: Workspace, nodes: Nodes, extended: bool) -> Array:
    """F of the nodes' table; if `extended`, with each column in turn."""
    rare, size = _rare_cells(work), prod(float(len(work.table.levels[node])) for node in nodes)
    sizes = np.bincount(cases := cases_of(work.table, nodes, slice(rare.length)))
    if not extended:
        return table_evidence(sizes, 0 * sizes, np.array([size]))
    total, firsts = rare.widths.sum(), rare.widths.cumsum() - rare.widths
    counts = np.bincount(rare.codes + (cases * total)[rare.rows], minlength=len(sizes) * total).reshape(-1, total)
    counts[:, rare.modes] = sizes[:, None] - np.add.reduceat(counts, firsts, axis=1)
    seen = np.flatnonzero(counts > 0)
    columns = np.arange(len(firsts)).repeat(rare.widths)[seen % total]
    return table_evidence(counts.ravel()[seen], columns, size * rare.widths)


class _Cells(NamedTuple):
    """Those of the first rows that do not hold their column's commonest category, whose count follows from theirs."""

    length: int
    rows: Array
    codes: Array
    """Numbered through all the columns."""
    modes: Array
    widths: Array


@cached
def _rare_cells(work: Workspace) -> _Cells:
    widths = np.array(list(map(len, work.table.levels)))
    codes = work.table.values[: MOST_CELLS // len(widths)].astype(np.intp) + widths.cumsum() - widths
    modes = np.array([np.bincount(column).argmax() for column in codes.T])
    rows, columns = np.nonzero(codes != modes)
    return _Cells(len(codes), rows, codes[rows, columns], modes, widths)


def _by_lines(work: Workspace, family: Family) -> Array:
    """A slope gains -n/2 log(1 - r²), for r the partial correlation, and costs what BIC and its prior variance do."""
    node, parents = family
    rows = work.table.rows
    given, lines = list(parents), _correlations(work)
    inverse = np.linalg.inv(lines[given][:, given])
    slopes = inverse @ lines[given]
    cross = lines[node] - lines[node, given] @ slopes
    left = lines.diagonal() - (lines[given] * slopes).sum(axis=0)
    cost = (log(rows) + TUNING) / 2
    gains = -rows / 2 * np.log(np.maximum(1 - cross**2 / (left[node] * np.maximum(left, 1e-9)), 1e-9)) - cost
    gains[given] = cost - rows / 2 * np.log1p(slopes[:, node] ** 2 / (inverse.diagonal() * left[node]))
    return gains


@cached
def _correlations(work: Workspace) -> Array:
    lines = np.array([coarse_basis(work, node)[0] for node in range(work.table.size)], float)
    return lines @ lines.T / work.table.rows + 1e-5 * np.eye(len(lines))


@cached
def is_straight(work: Workspace) -> bool:
    """Whether the columns are all numbers that plainly go together, and in lines alone.

    Over all pairs, Σ r² beyond chance is taken for lines and for curves. Chance moves each by about 2.5 columns / rows.
    """
    if any(work.table.levels):
        return False
    size, rows = work.table.size, screen_of(work, 0).functions.shape[1]
    shares = explained_shares(work)
    totals = shares.sum(axis=(1, 2), dtype=float) - shares.trace(axis1=1, axis2=2)
    lines, curves = totals - np.array([1, COARSE_FUNCTIONS - 1]) * size * (size - 1) / rows
    chance = 2.5 * size / rows
    return bool(lines > 10 * chance and curves < MOST_BEND * lines + 2 * chance)
