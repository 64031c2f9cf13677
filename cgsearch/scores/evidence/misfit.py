"""How far a node's errors are from independent of its parents, as its model takes them to be."""

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.workspace import Workspace
from cgsearch.scores.evidence.groups import by_group, varying
from cgsearch.scores.evidence.nodes import explain
from cgsearch.support.arrays import RankPolynomials

CHANCE = 25.0  # χ² on 16 degrees of freedom passes this once in 14


def misfit(work: Workspace, family: Family) -> float:
    """The nats that a freer model would still gain, at the least.

    For each parent, n Σ (φⱼᵀψₖ)² is χ², where φ and ψ are polynomials of the ranks of the errors and of the parent.
    Half of its excess over chance estimates n times their mutual information.
    """
    if grouping := work.table.grouping_of(family.node):
        work = by_group(work, grouping)
    ranks = RankPolynomials(work.table.rows)
    errors = ranks(explain(work, family).errors)
    columns = map(work.table.column, varying(work.table, family.parents))  # a trait repeats, and χ² would not hold
    statistics = [work.table.rows * np.square(errors @ ranks(column).T).sum() for column in columns]
    return float(sum(max(statistic - CHANCE, 0) for statistic in statistics)) / 2
