"""Cross-fitted, doubly robust estimates (Chernozhukov, Newey and Singh 2022). The outcome's mean at the value v is

    mean m(v, Z) + mean αᵥ(T, Z) (Y - m(T, Z)),

where m regresses the outcome Y on the treatment T and the columns Z, and the weights αᵥ make the rows stand for those
asked about, had they all had v. The error is the product of the errors of m and α, so either may be rough. A row
in which T or Y was blank has no weight, and rows like it stand for it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Nodes
from cgsearch.inference.effects.question import Estimate, Question
from cgsearch.models.mechanisms.logistic import fit_logistic
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, basis, coarse_basis
from cgsearch.models.regressors.solving import Solver
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

FOLDS = 10
RARE = 0.01  # a smaller chance of a value counts as none
FEWEST = 5  # rows of a category, outside each fold
CURVE_FUNCTIONS = 6  # of each number, in the chances of a category
MOST_RIDGE = 30.0  # in the weights of a dose, so that they allow for what m has shrunk away


class _Nuisance(NamedTuple):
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


def adjust(work: Workspace, question: Question, given: Nodes) -> Estimate:
    table = work.table
    units = [grouping.codes for grouping in table.groupings] or [table.units.codes]
    folds = table.units.codes % FOLDS
    fit = _categories if table.levels[question.treatment] else _doses
    seen: Array = np.ones(table.rows, bool)
    if table.filled is not None:
        seen = ~(table.filled[:, question.treatment] | table.filled[:, question.outcome])
    fits = [fit(work, question, given, folds != fold, seen) for fold in np.unique(folds)]
    places = folds.argsort(kind="stable").argsort()
    means, errors, weights, unmatched, leverage, doubt = (
        np.hstack(parts)[..., places] for parts in zip(*fits, strict=True)
    )
    if not weights[:2].any(axis=1).all():
        raise UserError("The control lacks one of the treatment's two values. Leave out --regime to pool the rows.")
    target, weights = question.target(table.values), weights / (weights.sum(axis=1, keepdims=True) + 1e-300)
    means, weights = means - means[0], weights - weights[0]
    effects = means @ target + weights @ errors
    influence = (means - effects[:, None]) * target + weights * errors
    spread = np.max([standard_errors(influence, codes) for codes in units], axis=0)
    spread = np.sqrt(spread**2 + doubt.mean(axis=1))
    spread /= np.sqrt(min((table.share_seen(node) for node in given), default=1))  # a filled cell is only a guess
    # To explain the share r of both, a confounder biases it by up to r √(E α² E e² / (1 - r)) (Cinelli and Hazlett).
    ratio = effects[1] ** 2 / (np.mean(leverage[seen] ** 2) * np.mean(errors[seen] ** 2) + 1e-300)
    robustness = 2 / (1 + np.sqrt(1 + 4 / (ratio + 1e-300)))
    return Estimate(effects, spread, float(robustness), float(unmatched[:2].any(axis=0) @ target))


def adjust_later(work: Workspace, question: Question, given: Nodes, step: int) -> Estimate:
    """In a series, the effect on the outcome some steps later, by the same regression (Jordà 2005)."""
    table, outcome = work.table, question.outcome
    assert table.timeline
    later = np.flatnonzero((earlier := table.timeline.earlier(step)) >= 0)
    shifted = table.take(earlier[later])
    shifted.values[:, outcome] = table.values[later, outcome]
    if shifted.filled is not None and table.filled is not None:
        shifted.filled[:, outcome] = table.filled[later, outcome]
    return adjust(Workspace(shifted, work.regressor, work.seed), question, given)


def widening(freedom: int) -> float:
    """Student's interval as a multiple of the normal one."""
    return float(stdtrit(freedom, 0.975) / ndtri(0.975))


def standard_errors(influence: Array, codes: Array) -> Array:
    sums = np.array([np.bincount(codes, row) for row in influence])
    return np.sqrt(sums.shape[1] * sums.var(axis=1, ddof=1)) * widening(sums.shape[1] - 1)


def _categories(work: Workspace, question: Question, given: Nodes, learn: Array, seen: Array) -> _Nuisance:
    """A regression for each category, and inverse chances as weights."""
    table, (treatment, outcome, values, among_treated, _) = work.table, question
    has, y, held = seen & (table.column(treatment) == values[:, None]), table.column(outcome), table.values[~learn]
    if (has & learn).sum(axis=1).min() < FEWEST:
        label = table.levels[treatment][int(values[(has & learn).sum(axis=1).argmin()])]
        raise UserError(f"Too few rows or groups have {table.names[treatment]} = {label!r} to tell its effect.")
    means = np.array([Solver(work, given, np.flatnonzero(r)).solve(y[r]).function(held) for r in has & learn])
    parts = [basis(work, node) if table.levels[node] else basis(work, node).first(CURVE_FUNCTIONS) for node in given]
    # The rows held out count for nothing, and still get their chances.
    blocks, sizes = [part.values for part in parts], [size for part in parts for size in part.sizes]

    def chances(classes: Array) -> Array:
        return fit_logistic(blocks, sizes, 1.0 * (classes & learn)).chances[:, ~learn]

    arms = table.column(treatment) == values[:, None]
    odds = chances(arms)
    odds = odds / odds[1] if among_treated else odds
    for place, arm in enumerate(() if seen.all() else arms):
        odds[place] *= chances(np.array([arm & seen, arm & ~seen]))[0]
    least = 5 / (np.sqrt(table.rows) * np.log(table.rows))  # so that no few rows decide (Gruber et al. 2022)
    weights = has[:, ~learn] * question.in_control(held) / np.maximum(odds, least)
    leverage = (weights[1] - weights[0]) / (has[1].mean() if among_treated else 1)
    return _Nuisance(means, y[~learn] - (means * has[:, ~learn]).sum(axis=0), weights, odds < RARE, leverage, 0 * means)


def _doses(work: Workspace, question: Question, given: Nodes, learn: Array, seen: Array) -> _Nuisance:
    """One regression on features φ, and the weights 1 + φᵀ (Σ φφᵀ + λ)⁻¹ Σ φ(v, Z), which balance those features."""
    table, (treatment, outcome, values, *_), rows = work.table, question, np.flatnonzero(learn & seen)
    fit = Solver(work, (treatment, *given), rows).solve(table.column(outcome)[rows])
    held = table.values[~learn]
    moved = np.tile(held, (len(values), 1))
    moved[:, treatment] = values.repeat(len(held))
    features = np.concatenate([part.values for part in fit.parts]).astype(float)
    at = np.concatenate([part.mixing @ part.source(moved) for part in fit.parts]).reshape(-1, len(values), len(held))
    means = fit.level + np.tensordot(fit.ridge.weights, at, 1)
    errors = table.column(outcome)[~learn] - fit.level - fit.ridge.weights @ features[:, ~learn]

    # The dose may act differently in different rows, however little of that m has found.
    own, control = features[: min(COARSE_FUNCTIONS, len(fit.parts[0].values))], question.in_control(held) + 1e-9
    others = np.concatenate([np.empty((0, table.rows)), *(coarse_basis(work, node) for node in given)])
    scales = own.std(axis=1, keepdims=True)
    products = np.einsum("in,jn->ijn", own / scales, others).reshape(-1, table.rows)
    wanted = np.einsum("iv,j->ijv", at[: len(own), :, 0] / scales, np.average(others[:, ~learn], 1, control))
    features, wanted = np.vstack([features, products]), np.vstack([np.average(at, 2, control), *wanted])
    ridges = np.r_[np.minimum(fit.ridge.ridges, MOST_RIDGE), np.full(len(products), MOST_RIDGE)]
    features -= (centre := features[:, seen].mean(axis=1, keepdims=True))
    gram = features[:, seen] @ features[:, seen].T + np.diag(ridges)
    pulls = np.linalg.solve(gram, wanted - centre)
    weights = seen[~learn] * (1 + seen.sum() * pulls.T @ features[:, ~learn])
    doubt = np.outer(fit.ridge.variance * ridges @ (pulls - pulls[:, :1]) ** 2, np.ones(len(held)))

    dose = Solver(work, given, rows).solve(table.column(treatment)[rows])
    left, gaps = table.column(treatment)[rows] - dose.fitted, values[:, None] - dose.function(held)
    leverage = np.full(len(held), (values[1] - values[0]) / (left.std() + 1e-100))
    return _Nuisance(means, errors, weights, (gaps < left.min()) | (gaps > left.max()), leverage, doubt)
