"""One node's evidence and errors, kept for all the terms that need them."""

import numpy as np

from cgsearch.arrays import Array, normal_scores
from cgsearch.errors import UserError
from cgsearch.scores.evidence.categories import explain_categories
from cgsearch.scores.evidence.numbers import Explained, explain_numbers
from cgsearch.structure import Family
from cgsearch.workspace import Workspace, cached


@cached
def explain(work: Workspace, family: Family) -> Explained:
    if work.regressor.residuals == "split":
        raise UserError("The score 'evidence' needs an error for every row. Use cross-fitted residuals, not split.")
    return (explain_categories if work.table.levels[family.node] else explain_numbers)(work, family)


@cached
def error_scores(work: Workspace, family: Family) -> Array:
    """A node's errors as normal scores."""
    return normal_scores(explain(work, family).errors).astype(np.float32)
