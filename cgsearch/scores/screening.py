"""Cheap tests that tell a search which edges are worth a fit."""

import numpy as np
from scipy.linalg.lapack import dposv

from cgsearch.graphs.structure import Family, Nodes, Pair
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, coarse_basis
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.base import Prospects
from cgsearch.support.arrays import Array

MOST_ROWS = 2000  # enough to rank candidates; statistics are scaled up to the whole table
MOST_CANDIDATES = 30
FEW_ROWS = 100  # in more, a parent that matters shows alone
LARGEST_TEAM = 4
CHANCE = COARSE_FUNCTIONS / 2  # the nats that an unrelated column shows on average
SLACK = 1.5  # nats for each parent past two: a flexible fit hides what a further parent would add
DOUBT = 3.0  # how many times over a coarse fit may overstate what a parent is worth
OCCAM = 10.0  # nats; about what a curve costs, and so what dropping it saves beside its price


def parent_prospects(
    work: Workspace, family: Family, errors: Array, price: float, among: Nodes | None = None
) -> Prospects:
    """The columns that might gain more than `price` nats as one more parent, and the parents themselves.

    `errors` are the family's errors as normal scores e. The gain is half the score statistic for the column's coarse
    basis predicting e, given the parents. To that is added whatever is well beyond chance in its predicting e² (a
    change of scale) and e times each parent (an interaction). `among` narrows the columns considered.
    """
    functions, gram = _screen(work)
    rows, parents = functions.shape[1], list(family.parents)
    errors, lines = errors[:rows].astype(np.float32), np.array(parents, int) * COARSE_FUNCTIONS
    targets = np.vstack([errors, (errors * errors - 1) * np.float32(0.5**0.5), errors * functions[lines]])
    products = functions @ targets.T
    statistics = products * products
    own = (lines[:, None] + np.arange(COARSE_FUNCTIONS)).ravel()
    if parents:
        overlap = gram[own]
        explained = dposv(overlap[:, own] + 1e-3 * np.eye(len(own)), overlap)[1]
        unexplained = np.maximum(1 - (overlap * explained).sum(axis=0), 0.01)
        statistics[:, 0] = (products[:, 0] - products[own, 0] @ explained) ** 2 / unexplained
    nats = statistics.reshape(-1, COARSE_FUNCTIONS, len(targets)).sum(axis=1, dtype=float) / (2 * rows)
    excess = nats[:, 0] - CHANCE + np.maximum(nats[:, 1:] - 2 * CHANCE, 0).sum(axis=1)
    hopes = (CHANCE + excess * work.table.rows / rows + SLACK * max(len(parents) - 2, 0) - price).round(2)
    hopes[[family.node, *parents]] = 0
    if rows <= FEW_ROWS and len(team := _team(functions[::COARSE_FUNCTIONS], errors, family, price, among)):
        hopes[team] = np.maximum(hopes[team], 0.01)
    considered = np.ones(len(hopes), bool) if among is None else np.isin(np.arange(len(hopes)), among)
    best = (-hopes * considered).argsort(kind="stable")[:MOST_CANDIDATES].tolist()
    hopes[parents] = (price + OCCAM - _losses(work, family, own) / DOUBT).round(2)
    nodes = [node for node in best if hopes[node] > 0 and node not in parents] + parents
    return [(node, float(hopes[node])) for node in nodes if considered[node]]


def _team(lines: Array, errors: Array, family: Family, price: float, among: Nodes | None) -> list[int]:
    """A few columns that gain their prices together, by forward selection. In few rows, none may do so alone."""
    options = [node for node in among or range(len(lines)) if node != family.node and node not in family.parents]
    left, lines, team, best = errors - errors.mean(), lines[options], [], (0.0, 0)
    for size in range(1, min(LARGEST_TEAM, len(options)) + 1):
        squares = (lines * lines).sum(axis=1) + 1e-3
        team.append(int(((lines @ left) ** 2 / squares).argmax()))
        unit = lines[team[-1]] / np.sqrt(squares[team[-1]])
        left, lines = left - (left @ unit) * unit, lines - np.outer(lines @ unit, unit)
        best = max(best, (len(left) / 2 * np.log(errors.var() / (left.var() + 1e-6)) - size * price / 2, size))
    return [options[place] for place in team[: best[1]]]


def _losses(work: Workspace, family: Family, own: Array) -> Array:
    """For each parent, the nats that a least-squares fit on the coarse bases, `own`, would lose without it."""
    gram, count = _screen(work)[1], len(family.parents)
    if not count:
        return np.empty(0)
    cross = gram[family.node * COARSE_FUNCTIONS, own]
    inverse = np.linalg.inv(gram[np.ix_(own, own)] + 1e-3 * np.eye(len(own)))
    weights = (inverse @ cross).reshape(count, -1, 1)
    blocks = inverse.reshape(count, COARSE_FUNCTIONS, count, -1)[range(count), :, range(count)]
    removed = (weights * np.linalg.solve(blocks, weights)).sum(axis=(1, 2))
    return work.table.rows / 2 * np.log1p(removed / max(1 - cross @ weights.ravel(), 1e-3))


def link_prospects(errors: Array, price: float) -> list[Pair]:
    """The pairs of rows of `errors` (at unit variance) whose correlation r has n r² / 2 > `price`."""
    products = errors @ errors.T
    return [(a, b) for a, b in np.argwhere(np.triu(products**2 > 2 * price * errors.shape[1], 1)).tolist()]


@cached
def _screen(work: Workspace) -> tuple[Array, Array]:
    """Every column's coarse basis on the first rows, and their correlations."""
    functions = np.concatenate([coarse_basis(work, node)[:, :MOST_ROWS] for node in range(work.table.size)])
    return functions, functions @ functions.T / np.float32(functions.shape[1])
