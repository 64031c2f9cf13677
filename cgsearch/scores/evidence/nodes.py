"""One node's evidence and errors, kept for all the terms that need them."""

import numpy as np

from cgsearch.arrays import Array, normal_scores
from cgsearch.errors import UserError
from cgsearch.regressors.basis import COARSE_FUNCTIONS, coarse_basis
from cgsearch.scores.evidence.categories import explain_categories
from cgsearch.scores.evidence.numbers import Explained, explain_numbers
from cgsearch.structure import Family
from cgsearch.workspace import Workspace, cached


@cached
def explain(work: Workspace, family: Family, controls: tuple[Family, ...]) -> Explained:
    """A node given its parents, fitted with the errors of `controls` held fixed."""
    if work.regressor.residuals == "split":
        raise UserError("The score 'evidence' needs an error for every row. Use cross-fitted residuals, not split.")
    if work.table.levels[family.node]:
        return explain_categories(work, family)
    held = np.array([error_scores(work, control, ()) for control in controls], float) if controls else None
    return explain_numbers(work, family, held)


@cached
def error_scores(work: Workspace, family: Family, controls: tuple[Family, ...]) -> Array:
    """A node's errors as normal scores."""
    return normal_scores(explain(work, family, controls).errors).astype(np.float32)


@cached
def absorbed(work: Workspace, family: Family, other: Family) -> float:
    """About how many nats of dependence on another error a family's fit has absorbed.

    If the parents explain a share R² of that error, a correlation r is left where a joint fit finds r² / (1 - R²).
    """
    rows = work.table.rows
    share = min(sum(_share(work, other, parent) for parent in family.parents if parent not in other.parents), 0.9)
    if share <= 0:
        return 0.0
    correlation = float(error_scores(work, family, ()) @ error_scores(work, other, ())) / rows
    return rows / 2 * correlation**2 * share / (1 - share)


@cached
def _share(work: Workspace, family: Family, node: int) -> float:
    """The share of a family's error that a column explains, beyond what chance might."""
    products = coarse_basis(work, node) @ error_scores(work, family, ())
    return max(float(products @ products) / work.table.rows - 4 * COARSE_FUNCTIONS, 0) / work.table.rows
