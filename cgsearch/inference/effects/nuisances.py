"""What a doubly robust estimate fits in each fold: the outcome's regression m, and the weights α."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.inference.effects.question import Question
from cgsearch.models.mechanisms.logistic import fit_logistic
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, Features, basis, coarse_basis
from cgsearch.models.regressors.ridge import fit_ridge
from cgsearch.models.regressors.solving import Solver
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

RARE = 0.01  # a smaller chance of a value counts as none
CURVE_FUNCTIONS = 6  # of each number, in the chances of a category and in the pooled regression
MOST_RIDGE = 30.0  # in the weights of a dose, so that they allow for what m has shrunk away

Layout = tuple[list[Array], list[int]]
"""Features, and the sizes of the groups that each get a prior variance."""


class Nuisance(NamedTuple):
    """For each value (first axis) and row, from a fit to other rows."""

    means: Array
    errors: Array
    """Y - m(T, Z), for each row."""
    weights: Array
    unmatched: Array
    leverage: Array
    """For each row, how far an error in it would move the effect: its α, or for a dose that of a straight line."""
    doubt: Array
    """The prior variance of what the weights leave unbalanced, which grows where the rows do not overlap."""


def fit_categories(work: Workspace, question: Question, given: Nodes, learn: Array, seen: Array) -> Nuisance:
    """A regression for each category, and inverse chances as weights.

    Each is the mean of two fits. One learns a prior variance for each column, and suits a few strong causes. The other
    learns one for all lines and one for all curves, and suits many weak ones. Where the outcome shows columns to
    interact, their surface enters the chances too.
    """
    table = work.table
    treatment, outcome, values, among_treated, _ = question
    arms = table.column(treatment) == values[:, None]
    has = seen & arms
    y, held = table.column(outcome), table.values[~learn]
    rows = np.flatnonzero(has.any(axis=0) & learn)
    errors = y[rows] - Solver(work, (treatment, *given), rows).first(y[rows]).fitted
    joint = work.regressor.further_features(work, given, errors, rows)
    parts = [basis(work, node) if table.levels[node] else basis(work, node).first(CURVE_FUNCTIONS) for node in given]
    layouts = _apart([*parts, joint] if joint else parts), _pooled(parts, joint)
    means = _regressions(work, given, layouts[1], y, has & learn)[:, ~learn]

    def chances(classes: Array) -> Array:
        """The rows held out count for nothing, and still get their chances."""
        return np.mean([fit_logistic(*each, 1.0 * (classes & learn)).chances[:, ~learn] for each in layouts], axis=0)

    rest = ~arms.any(axis=0)
    odds = chances(np.vstack([arms, rest]) if rest.any() else arms)[: len(arms)]
    odds = odds / odds[1] if among_treated else odds
    for place, arm in enumerate(() if seen.all() else arms):
        odds[place] *= chances(np.array([arm & seen, arm & ~seen]))[0]
    least = 5 / (np.sqrt(table.rows) * np.log(table.rows))  # so that no few rows decide (Gruber et al. 2022)
    weights = has[:, ~learn] * question.in_control(held) / np.maximum(odds, least)
    leverage = (weights[1] - weights[0]) / (has[1].mean() if among_treated else 1)
    return Nuisance(means, y[~learn] - (means * has[:, ~learn]).sum(axis=0), weights, odds < RARE, leverage, 0 * means)


def _regressions(work: Workspace, given: Nodes, pooled: Layout, y: Array, arms: Array) -> Array:
    """Each category's mean at every row, starting from as much of the other categories' fit as holds in it.

    Most of what moves an outcome does so under any treatment, and a small category cannot learn that alone.
    """
    blocks, sizes = pooled
    features = np.vstack([np.empty((0, len(y)), np.float32), *blocks])

    def regress(target: Array, arm: Array) -> Array:
        apart = Solver(work, given, np.flatnonzero(arm)).solve(target[arm]).function(work.table.values)
        centred, level = features - features[:, arm].mean(axis=1, keepdims=True), target[arm].mean()
        return (apart + level + fit_ridge(centred[:, arm], target[arm] - level, sizes, updates=8).weights @ centred) / 2

    alone, means = np.array([regress(y, arm) * arm.sum() for arm in arms]), []
    for own, arm in zip(alone, arms, strict=True):
        others = (alone.sum(axis=0) - own) / (arms.sum() - arm.sum())
        others -= others[arm].mean()
        start = others * (others[arm] @ y[arm]) / (others[arm] @ others[arm] + 1)
        means.append(start + regress(y - start, arm))
    return np.array(means)


def _apart(parts: list[Features]) -> Layout:
    return [part.values for part in parts], [size for part in parts for size in part.sizes]


def _pooled(parts: list[Features], joint: Features | None) -> Layout:
    """In three groups: all the lines, all the curves, and the surface."""
    lines, curves = [part.values[: part.sizes[0]] for part in parts], [part.values[part.sizes[0] :] for part in parts]
    kinds = lines, curves, [joint.values] if joint else []
    return [*chain(*kinds)], [size for kind in kinds if (size := sum(map(len, kind)))]


def fit_doses(work: Workspace, question: Question, given: Nodes, learn: Array, seen: Array) -> Nuisance:
    """One regression on features φ, and the weights 1 + φᵀ (Σ φφᵀ + λ)⁻¹ Σ φ(v, Z), which balance those features."""
    table = work.table
    treatment, outcome, values, *_ = question
    rows = np.flatnonzero(learn & seen)
    fit = Solver(work, (treatment, *given), rows).solve(table.column(outcome)[rows])
    held = table.values[~learn]
    moved = np.tile(held, (len(values), 1))
    moved[:, treatment] = values.repeat(len(held))
    features = np.concatenate([part.values for part in fit.parts]).astype(float)
    at = np.concatenate([part.mixing @ part.source(moved) for part in fit.parts]).reshape(-1, len(values), len(held))
    means = fit.level + np.tensordot(fit.ridge.weights, at, 1)
    errors = table.column(outcome)[~learn] - fit.level - fit.ridge.weights @ features[:, ~learn]

    # The dose may act differently in different rows, however little of that m has found.
    own = features[: min(COARSE_FUNCTIONS, len(fit.parts[0].values))]
    control = question.in_control(held) + 1e-9
    others = np.concatenate([np.empty((0, table.rows)), *(coarse_basis(work, node) for node in given)])
    scales = own.std(axis=1, keepdims=True)
    products = np.einsum("in,jn->ijn", own / scales, others).reshape(-1, table.rows)
    wanted = np.einsum("iv,j->ijv", at[: len(own), :, 0] / scales, np.average(others[:, ~learn], 1, control))
    features, wanted = np.vstack([features, products]), np.vstack([np.average(at, 2, control), *wanted])
    ridges = np.r_[np.minimum(fit.ridge.ridges, MOST_RIDGE), np.full(len(products), MOST_RIDGE)]

    centre = features[:, seen].mean(axis=1, keepdims=True)
    features -= centre
    gram = features[:, seen] @ features[:, seen].T + np.diag(ridges)
    pulls = np.linalg.solve(gram, wanted - centre)
    weights = seen[~learn] * (1 + seen.sum() * pulls.T @ features[:, ~learn])
    doubt = np.outer(fit.ridge.variance * ridges @ (pulls - pulls[:, :1]) ** 2, np.ones(len(held)))

    # A value is unmatched where it lies further from a row's expected dose than any dose that was seen.
    dose = Solver(work, given, rows).solve(table.column(treatment)[rows])
    left = table.column(treatment)[rows] - dose.fitted
    gaps = values[:, None] - dose.function(held)
    leverage = np.full(len(held), (values[1] - values[0]) / (left.std() + 1e-100))
    return Nuisance(means, errors, weights, (gaps < left.min()) | (gaps > left.max()), leverage, doubt)
