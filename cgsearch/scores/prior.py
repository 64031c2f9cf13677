"""The prior over graphs, in nats."""

from math import lgamma
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.workspace import Workspace, cached
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

FINE = 5.0  # nats: the entropy of a column with about 150 values
FLAG_PRICE = 9.0
UNCORRELATED = 3.0  # nats
HIDDEN_PRICE = 12.0  # so that three links, which fit as well, are not called one hidden cause


class Edges(NamedTuple):
    """The term for a graph's number of edges."""

    number: int


def edge_count_prior(table: Table, count: int) -> float:
    """log P(graph) / P(no edges), where each of m pairs is joined with one chance, which is Beta(1, m)."""
    nodes = table.size - len(table.inputs)
    pairs = nodes * (nodes - 1) // 2 + nodes * len(table.inputs)
    count = min(count, pairs)  # a bow is two edges on one pair
    return lgamma(1 + count) + lgamma(2 * pairs - count) - lgamma(2 * pairs) if count else 0.0


def flag_price(work: Workspace, a: Family, b: Family) -> float:
    """A link has no variances to learn, so it is a little cheaper than an arrow, and wins where no direction does.

    But where x acts in a straight line, x -> a -- b fits just as the collider x -> a <- b, which is far more common.
    A regime that shifts a alone is such an x.
    So does a triangle of links that happens to leave two noises uncorrelated.
    Nor can a link between two categories do anything that a table of chances cannot.
    """
    ends = [(family, fit_family(work, family)) for family in (a, b)]
    mimics = any(
        ({*own.parents} - {*far.parents} and not fit.curved) or {*fit.shifts} - {*other_fit.shifts}
        for (own, fit), (far, other_fit) in (ends, ends[::-1])
    )
    one, other = (fit.scores[0] for _, fit in ends)
    cancels = one is not None and other is not None and (one @ other) ** 2 < 2 * UNCORRELATED * len(one)
    return FLAG_PRICE * bool(mimics or cancels or (work.table.levels[a.node] and work.table.levels[b.node]))


@cached
def stakes(work: Workspace) -> Array:
    """What each node has to explain: the rows that count for it, less in proportion where its entropy is low."""
    table = work.table
    tallies = (np.unique(table.column(node)[table.rows_of(node)], return_counts=True)[1] for node in range(table.size))
    return np.array([min(counts @ np.log(counts.sum() / counts) / FINE, counts.sum()) for counts in tallies], float)
