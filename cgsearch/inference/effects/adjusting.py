"""Cross-fitted, doubly robust estimates (Chernozhukov, Newey and Singh 2022). The outcome's mean at the value v is

    mean m(v, Z) + mean αᵥ(T, Z) (Y - m(T, Z)),

where m regresses the outcome Y on the treatment T and the columns Z, and the weights αᵥ make the rows stand for those
asked about, had they all had v. The error is the product of the errors of m and α, so either may be rough. A row
in which T or Y was blank has no weight, and rows like it stand for it.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Nodes
from cgsearch.inference.effects.nuisances import fit_categories, fit_doses
from cgsearch.inference.effects.question import Estimate, Question
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

FOLDS = 10
FEWEST = 5  # rows of a category, outside each fold


def adjust(work: Workspace, question: Question, given: Nodes) -> Estimate:
    """NaN for a category that is too rare, unless it is one of the two that are asked about."""
    table = work.table
    units = [grouping.codes for grouping in table.groupings] or [table.units.codes]
    folds = table.units.codes % FOLDS
    fit = fit_categories if table.levels[question.treatment] else fit_doses
    seen: Array = np.ones(table.rows, bool)
    if table.filled is not None:
        seen = ~(table.filled[:, question.treatment] | table.filled[:, question.outcome])
    common = _common(table, question, folds, seen)
    question = question._replace(values=question.values[common])
    fits = [fit(work, question, given, folds != fold, seen) for fold in np.unique(folds)]
    places = folds.argsort(kind="stable").argsort()
    pooled = (np.hstack(parts)[..., places] for parts in zip(*fits, strict=True))
    means, errors, weights, unmatched, leverage, doubt = pooled
    if not weights[:2].any(axis=1).all():
        raise UserError("The control lacks one of the treatment's two values. Leave out --regime to pool the rows.")
    target = question.target(table.values)
    weights = weights / (weights.sum(axis=1, keepdims=True) + 1e-300)
    means, weights = means - means[0], weights - weights[0]
    effects = means @ target + weights @ errors
    influence = (means - effects[:, None]) * target + weights * errors
    spread = np.max([standard_errors(influence, codes) for codes in units], axis=0)
    spread = np.sqrt(spread**2 + doubt.mean(axis=1))
    spread /= np.sqrt(min((table.share_seen(node) for node in given), default=1))  # a filled cell is only a guess
    # To explain the share r of both, a confounder biases it by up to r √(E α² E e² / (1 - r)) (Cinelli and Hazlett).
    ratio = effects[1] ** 2 / (np.mean(leverage[seen] ** 2) * np.mean(errors[seen] ** 2) + 1e-300)
    robustness = 2 / (1 + np.sqrt(1 + 4 / (ratio + 1e-300)))
    figures = np.full((2, len(common)), np.nan)
    figures[:, common] = effects, spread
    return Estimate(figures[0], figures[1], float(robustness), float(unmatched[:2].any(axis=0) @ target))


def _common(table: Table, question: Question, folds: Array, seen: Array) -> Array:
    """For each value, whether every fold has enough rows to learn from."""
    if not (labels := table.levels[question.treatment]):
        return np.ones(len(question.values), bool)
    arms = seen & (table.column(question.treatment) == question.values[:, None])
    common = np.min([(arms & (folds != fold)).sum(axis=1) for fold in np.unique(folds)], axis=0) >= FEWEST
    if not common[:2].all():
        name, label = table.names[question.treatment], labels[int(question.values[common.argmin()])]
        raise UserError(f"Too few rows or groups have {name} = {label!r} to tell its effect.")
    return common


def adjust_later(work: Workspace, question: Question, given: Nodes, step: int) -> Estimate:
    """In a series, the effect on the outcome some steps later, by the same regression (Jordà 2005)."""
    table, outcome = work.table, question.outcome
    assert table.timeline
    later = np.flatnonzero((earlier := table.timeline.earlier(step)) >= 0)
    shifted = table.take(earlier[later])
    shifted.values[:, outcome] = table.values[later, outcome]
    if shifted.filled is not None and table.filled is not None:
        shifted.filled[:, outcome] = table.filled[later, outcome]
    return adjust(Workspace(shifted, work.regressor, work.seed), question._replace(values=question.values[:2]), given)


def widening(freedom: int) -> float:
    """Student's interval as a multiple of the normal one."""
    return float(stdtrit(freedom, 0.975) / ndtri(0.975))


def standard_errors(influence: Array, codes: Array) -> Array:
    sums = np.array([np.bincount(codes, row) for row in influence])
    return np.sqrt(sums.shape[1] * sums.var(axis=1, ddof=1)) * widening(sums.shape[1] - 1)
