"""One node's evidence and errors, kept for all the terms that need them."""

import numpy as np

from cgsearch.arrays import Array, normal_scores
from cgsearch.errors import UserError
from cgsearch.regressors.basis import coarse_basis
from cgsearch.scores.evidence.categories import explain_categories
from cgsearch.scores.evidence.numbers import Explained, explain_numbers
from cgsearch.structure import Family
from cgsearch.workspace import Workspace, cached

LEAK = 25.0  # χ² on 4 degrees of freedom passes this once in 20,000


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
def reaches(work: Workspace, family: Family, node: int) -> bool:
    """Whether a family's error shows in a column, as it does in the family's own node and its descendants."""
    products = coarse_basis(work, node) @ error_scores(work, family, ())
    return bool(products @ products > LEAK * work.table.rows)
