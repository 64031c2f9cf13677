"""Cheap tests that tell a search which edges are worth a fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from cgsearch.graphs.structure import Family, Pair
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, coarse_basis
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.base import Prospects
from cgsearch.support.arrays import Array, standardise

FEWEST_ROWS, MOST_CELLS = 2000, 250_000  # enough to rank candidates; statistics are scaled up to the whole table
MOST_CANDIDATES = 30
FEW_ROWS = 100  # in more, a parent that matters shows alone or in a pair
LARGEST_TEAM = 4
SLACK = 1.5  # nats for each parent past two: a flexible fit hides what a further parent would add
DOUBT = 3.0  # how many times over a coarse fit may overstate what a parent is worth
OCCAM = 10.0  # nats; about what a curve costs, and so what dropping it saves beside its price


class _Screen(NamedTuple):
    """Every column's coarse basis, on the first rows or for each group."""

    functions: Array
    chance: Array
    """The nats that each column shows on average when it is unrelated."""
    scale: float
    """All rows over those used."""


def parent_prospects(
    work: Workspace,
    family: Family,
    scores: Sequence[Array | None],
    prices: Array | float,
    surprises: Array | None = None,
) -> Prospects:
    """The columns that might gain more than their prices as one more parent, and the parents themselves.

    `scores` are the family's noises e at each level. The gain is half the score statistic for the column's coarse
    basis predicting e, given the parents. To that is added whatever is well beyond chance in its predicting e² (a
    change of scale) and e times each parent (an interaction). A category's `surprises` take the place of e and e².
    """
    parents, prices = list(family.parents), prices + np.zeros(work.table.size)
    views = [(level, noise) for level, noise in enumerate(scores) if noise is not None]
    gains = [_gains(work, *view, family, prices, None if place else surprises) for place, view in enumerate(views)]
    hopes = (np.max(gains, axis=0) + SLACK * max(len(parents) - 2, 0) - prices).round(2)
    hopes[[family.node, *parents]] = 0
    best = (-hopes).argsort(kind="stable")[:MOST_CANDIDATES].tolist()
    if parents:
        hopes[parents] = (prices[parents] + OCCAM - _losses(work, views[0][0], family) / DOUBT).round(2)
    return [(node, float(hopes[node])) for node in [*(n for n in best if hopes[n] > 0 and n not in parents), *parents]]


def _gains(work: Workspace, level: int, noise: Array, family: Family, prices: Array, surprises: Array | None) -> Array:
    functions, chance, scale = screen_of(work, level)
    rows, lines = functions.shape[1], np.array(family.parents, int) * COARSE_FUNCTIONS
    noise = noise[:rows].astype(np.float32)
    means = noise[None] if surprises is None else surprises[:, :rows]
    others = [(noise * noise - 1)[None], (means[:, None] * functions[lines]).reshape(-1, rows)]
    targets = np.concatenate([means, *others])
    products = functions @ targets.T
    statistics = products * products / (np.einsum("ij,ij->i", targets, targets) + 1e-6)
    if len(own := _own(family)):
        overlap = np.concatenate([_correlations(work, level, parent) for parent in family.parents])
        explained = dposv(overlap[:, own] + 1e-3 * np.eye(len(own)), overlap)[1]
        unexplained = np.maximum(1 - (overlap * explained).sum(axis=0), 0.01)[:, None]
        left = products[:, : len(means)] - explained.T @ products[own, : len(means)]
        statistics[:, : len(means)] = left**2 / (unexplained * rows)
    nats = statistics.reshape(-1, COARSE_FUNCTIONS, len(targets)).sum(axis=1, dtype=float) / 2
    excess = nats[:, : len(means)].sum(axis=1) - len(means) * chance
    excess += np.maximum(nats[:, len(means) :] - (chance + 2)[:, None], 0).sum(axis=1)
    gains = chance + excess * scale
    if rows <= FEW_ROWS or not family.parents:
        find = _team if rows <= FEW_ROWS else _pair
        team = find(functions[::COARSE_FUNCTIONS], means[0], family, float(np.median(prices)))
        gains[team] = np.maximum(gains[team], prices[team] + 0.01)
    return gains


def _own(family: Family) -> Array:
    """The places of the parents' functions."""
    return (np.array(family.parents, int)[:, None] * COARSE_FUNCTIONS + np.arange(COARSE_FUNCTIONS)).ravel()


def _team(lines: Array, errors: Array, family: Family, price: float) -> list[int]:
    """A few columns that gain their prices together, by forward selection. In few rows, none may do so alone."""
    options = [node for node in range(len(lines)) if node != family.node and node not in family.parents]
    left, lines, team, best = errors - errors.mean(), lines[options], [], (0.0, 0)
    for size in range(1, min(LARGEST_TEAM, len(options)) + 1):
        squares = (lines * lines).sum(axis=1) + 1e-3
        team.append(int(((lines @ left) ** 2 / squares).argmax()))
        unit = lines[team[-1]] / np.sqrt(squares[team[-1]])
        left, lines = left - (left @ unit) * unit, lines - np.outer(lines @ unit, unit)
        best = max(best, (len(left) / 2 * np.log((errors.var() + 1e-6) / (left.var() + 1e-6)) - size * price / 2, size))
    return [options[place] for place in team[: best[1]]]


def _pair(lines: Array, errors: Array, family: Family, price: float) -> list[int]:
    """Two columns whose product gains both their prices, though neither may show alone, as in an exclusive or.

    The more pairs there are, the fewer rows can be afforded. Past 1,000 columns they would be too few to tell.
    """
    if (rows := 400 * MOST_CELLS // len(lines) ** 2) < FEW_ROWS:
        return []
    lines, errors = lines[:, :rows], errors[:rows]
    weighted = lines * errors
    nats = np.triu((weighted @ lines.T) ** 2 / ((weighted * weighted) @ (lines * lines).T + 1e-6), 1) / 2
    nats[family.node] = nats[:, family.node] = 0
    return list(divmod(int(nats.argmax()), len(lines))) if nats.max() > 2 * price else []


def _losses(work: Workspace, level: int, family: Family) -> Array:
    """For each parent, the nats that a least-squares fit on the coarse bases would lose without it."""
    screen, own, count = screen_of(work, level), _own(family), len(family.parents)
    gram = np.concatenate([_correlations(work, level, parent) for parent in family.parents])
    cross = gram[:, family.node * COARSE_FUNCTIONS]
    inverse = np.linalg.inv(gram[:, own] + 1e-3 * np.eye(len(own)))
    weights = (inverse @ cross).reshape(count, -1, 1)
    blocks = inverse.reshape(count, COARSE_FUNCTIONS, count, -1)[range(count), :, range(count)]
    removed = (weights * np.linalg.solve(blocks, weights)).sum(axis=(1, 2))
    return screen.functions.shape[1] * screen.scale / 2 * np.log1p(removed / max(1 - cross @ weights.ravel(), 1e-3))


def link_prospects(errors: Array, prices: Array | float) -> list[Pair]:
    """The pairs of rows of `errors` (at unit variance) whose correlation r has n r² / 2 over either one's price."""
    passed = (errors @ errors.T) ** 2 > 2 * prices * errors.shape[1]
    return [(a, b) for a, b in np.argwhere(np.triu(passed | passed.T, 1)).tolist()]


def gains_by_column(work: Workspace, errors: Array) -> Array:
    """For each row of `errors` and each column, the nats beyond chance with which the column predicts it."""
    functions, chance, scale = screen_of(work, 0)
    products = standardise(errors[:, : functions.shape[1]].T).T.astype(np.float32) @ functions.T
    return (
        np.square(products).reshape(len(errors), -1, COARSE_FUNCTIONS).sum(axis=2) / (2 * functions.shape[1]) - chance
    ) * scale


def closeness(work: Workspace) -> Array:
    """For each pair of columns, the larger of the multiple correlations of one with a curve in the other."""
    explained = explained_shares(work).sum(axis=0, dtype=float)
    return np.sqrt(np.maximum(explained, explained.T)).round(5)


@cached
def explained_shares(work: Workspace) -> Array:
    """For each pair of columns, the share of the first's variance that lies along the other's line, and its curves."""
    functions, size = screen_of(work, 0).functions, work.table.size
    squares = np.square(functions[::COARSE_FUNCTIONS] @ functions.T / functions.shape[1]).reshape(size, size, -1)
    return np.array([squares[..., 0], squares[..., 1:].sum(axis=-1)])


@cached
def screen_of(work: Workspace, level: int) -> _Screen:
    table = work.table
    rows = table.rows if level else max(FEWEST_ROWS, MOST_CELLS // table.size)
    functions = np.concatenate([coarse_basis(work, node)[:, :rows] for node in range(table.size)])
    if level:
        functions = standardise(table.groupings[level - 1].means(functions).T).T.astype(np.float32)
    chance = functions.any(axis=1).reshape(table.size, -1).sum(axis=1) / 2
    return _Screen(functions, chance, max(table.rows / rows, 1))


@cached
def _correlations(work: Workspace, level: int, node: int) -> Array:
    """Of one column's functions with all. Those of all columns at once would not fit in a wide table's cache."""
    functions = screen_of(work, level).functions
    return functions[node * COARSE_FUNCTIONS : (node + 1) * COARSE_FUNCTIONS] @ functions.T / functions.shape[1]
