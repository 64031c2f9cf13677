"""Rows that come in groups. What a group's rows share is evidence once, and not once for each row.

A trait is scored on a table with one row for each group. Any other column has random effects, which traits may predict:

    x = f(parents that vary within groups) + Σ (h(parents that are traits) + u) z + e.

Were a trait free to enter f, or the size of e, it would learn each group by heart.
"""

import numpy as np
from scipy.linalg import helmert

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.basis import principal_functions
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.evidence.effects import Direction, Effects, directions
from cgsearch.scores.evidence.targets import Target
from cgsearch.support.arrays import Array, standardise, tame
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.table import Table

FITS = 3  # of f and the random effects in turn
MOST_CONTRASTS = 3  # between the classes, that a group's traits may shift
PRIOR_ROWS = 1.0, 8.0


@cached
def by_group(work: Workspace, grouping: Grouping) -> Workspace:
    return Workspace(work.table.by_group(grouping), work.regressor, work.seed, work.cache)


def varying(table: Table, nodes: Nodes) -> Nodes:
    """Those that are not traits."""
    return tuple(node for node in nodes if not table.grouping_of(node)) if table.groupings else nodes


def fit_shifts(table: Table, errors: Array) -> Effects:
    """A random shift for each group. Without groupings, the errors stay as they are."""
    return Effects.fit(list(map(Direction, table.groupings)), errors)


def without_groups(work: Workspace, target: Target, parents: Nodes) -> Target:
    """The target f + e, in which rows are independent, for parents that are not traits. Its Jacobian pays for u."""
    options, errors = _directions(work, parents), target.values
    effects = fit_shifts(work.table, errors)
    for _ in range(FITS if parents else 0):
        fit = work.regressor.fit_weighted(work, target.values, parents, effects)
        errors = (fit or work.regress(target.values, parents)).errors
        effects = Effects.fit(options, errors)
        if not fit:
            break
    values = target.values - errors + effects.errors
    return Target(values - values.mean(), target.log_jacobian - effects.cost, target.dither, errors)


def trait_gain(work: Workspace, errors: Array, parents: Nodes) -> tuple[float, Array]:
    """The nats that h gains, given the errors of f alone, and how it changes the e."""
    plain, left, cost = Effects.fit(_directions(work, varying(work.table, parents)), errors), errors, 0.0
    for effect in plain.used:
        predicted, price = _predict_groups(work, effect.direction.grouping, effect.amounts(errors), parents)
        left, cost = left - effect.direction.spread(predicted), cost + price
    fitted = Effects.fit([effect.direction for effect in plain.used], left, choose=False)
    return fitted.nats - plain.nats - cost, fitted.errors - plain.errors


def trait_features(work: Workspace, surprises: Array, parents: Nodes) -> tuple[list[Array], float]:
    """What the traits among the parents predict of how far each group's classes stray from their chances; its cost."""
    features, total = [], 0.0
    for grouping in filter(lambda grouping: set(grouping.traits) & set(parents), work.table.groupings):
        means = grouping.means(surprises)
        for contrast in principal_functions(means - means.mean(axis=1, keepdims=True), MOST_CONTRASTS):
            predicted, cost = _predict_groups(work, grouping, standardise(contrast), parents)
            features.append(predicted[None, grouping.codes])
            total += cost
    return features, total


def _predict_groups(work: Workspace, grouping: Grouping, amounts: Array, parents: Nodes) -> tuple[Array, float]:
    """h: what the traits among the parents predict of one number a group, and the cost of that fit."""
    amounts = tame(amounts)
    left, cost = by_group(work, grouping).regress(amounts, tuple(p for p in parents if p in grouping.traits))
    return amounts - amounts.mean() - left, cost


def running_surprises(grouping: Grouping, observed: Array, chances: Array) -> list[Array]:
    """For each class and row, log(seen / expected) in the group's earlier rows, steadied by few and by more rows.

    As features they play the part of u for a category, and the likelihood stays one of rows not yet seen.
    """
    seen, expected = grouping.earlier(observed), grouping.earlier(chances)
    priors = [rows * observed.mean(axis=1, keepdims=True) + 1e-3 for rows in PRIOR_ROWS]
    logs = [np.log((seen + prior) / (expected + prior)) for prior in priors]
    return [helmert(len(observed)) @ log for log in logs]


def _directions(work: Workspace, parents: Nodes) -> list[Direction]:
    return [direction for grouping in work.table.groupings for direction in directions(work, grouping, parents)]
