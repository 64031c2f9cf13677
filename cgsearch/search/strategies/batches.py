"""Cuts a stream of graphs that may be too long to hold."""

from collections.abc import Iterable, Iterator
from itertools import islice

from cgsearch.graphs.structure import Structure

FIRST_BATCH = 16  # small, so that a time limit finds some graphs ranked
NODES_PER_BATCH = 8_000


def batches(graphs: Iterable[Structure]) -> Iterator[list[Structure]]:
    """Lists that double in length, up to one that keeps many workers busy."""
    pending, length = iter(graphs), FIRST_BATCH
    while batch := list(islice(pending, length)):
        yield batch
        length = min(2 * length, max(FIRST_BATCH, NODES_PER_BATCH // batch[0].size))
