"""One node's evidence and errors, kept for all the terms that need them."""

from collections.abc import Iterator

import numpy as np

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.evidence.categories import explain_categories
from cgsearch.scores.evidence.effects import directions
from cgsearch.scores.evidence.groups import by_group, varying
from cgsearch.scores.evidence.numbers import Explained, explain_numbers
from cgsearch.support.arrays import Array, normal_scores
from cgsearch.tables.grouping import Grouping


@cached
def explain(work: Workspace, family: Family) -> Explained:
    if work.regressor.residuals == "split":
        raise UserError("The score 'evidence' needs an error for every row. Use cross-fitted residuals, not split.")
    if grouping := work.table.grouping_of(family.node):
        nats, errors = explain(by_group(work, grouping), family)
        return Explained(nats, errors[grouping.codes])
    return (explain_categories if work.table.levels[family.node] else explain_numbers)(work, family)


@cached
def error_scores(work: Workspace, family: Family, grouping: Grouping | None) -> Array:
    """A node's errors as normal scores: one for each row, or for each group."""
    errors = explain(work, family).errors
    return normal_scores(grouping.means(errors) if grouping else errors).astype(np.float32)


def error_views(work: Workspace, family: Family) -> Iterator[tuple[Workspace, Array, Nodes | None]]:
    """The forms of a node's errors that a further parent might explain, with their rows and the candidates for each.

    A trait might explain each group's mean error, or its slope along a parent. None stands for all the columns.
    """
    table = work.table
    if own := table.grouping_of(family.node):
        yield by_group(work, own), error_scores(work, family, own), None
        return
    yield work, error_scores(work, family, None), varying(table, tuple(range(table.size))) if table.groupings else None
    for grouping in (grouping for grouping in table.groupings if grouping.traits):
        for direction in directions(work, grouping, varying(table, family.parents)):
            yield by_group(work, grouping), normal_scores(direction.sums(explain(work, family).errors)), grouping.traits
