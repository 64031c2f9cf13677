"""What the cells that were seen support without the filled ones. It is judged by the default model."""

from dataclasses import replace

import numpy as np

from cgsearch.graphs.structure import Family, Move, Structure
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import Cache, Workspace
from cgsearch.scores.evidence import Evidence
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table


def counting_only(table: Table, seen: Array, budget: int) -> Workspace:
    """Where a row counts for a column only if it is `seen` there, unless that leaves nothing to fit."""
    weights = seen & (True if table.weights is None else table.weights)
    weights |= weights.sum(axis=0) < 2
    return Workspace(replace(table, weights=weights, inputs=()), SparseGp(), cache=Cache(budget))


def needless_arrows(work: Workspace, graph: Structure, nodes: list[int]) -> list[Move]:
    """The removals of the arrows into these nodes that do not pay, one after another."""
    score, moves = Evidence(), []
    for family in map(graph.family, nodes):
        for parent in family.parents:
            fewer = Family(family.node, tuple(other for other in family.parents if other != parent))
            if score.family(work, fewer) > score.family(work, family):
                family = fewer
                moves.append(Move(parent, family.node, 0))
    return moves


def resting_on_fills(table: Table, graph: Structure, budget: int) -> list[Move]:
    """The removals of the arrows that do not pay in the rows where the effect and all its parents were seen.

    A parent that is filled badly leaves its effects dependent, which feigns an arrow between them.
    """
    if table.filled is None:
        return []
    seen = np.column_stack([~table.filled[:, [n, *graph.parents[n]]].any(axis=1) for n in range(graph.size)])
    return needless_arrows(counting_only(table, seen, budget), graph, np.flatnonzero(~seen.all(axis=0)).tolist())
