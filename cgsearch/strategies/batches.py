"""Scores a stream of graphs that may be too long to hold."""

from collections.abc import Iterable
from itertools import islice

from cgsearch.engine import Engine
from cgsearch.structure import Structure

FIRST_BATCH = 16  # small, so that a time limit finds some graphs ranked
NODES_PER_BATCH = 8_000


def score_all(engine: Engine, graphs: Iterable[Structure]) -> None:
    """Score the graphs in batches that double in length, up to one that keeps many workers busy."""
    pending, length = iter(graphs), FIRST_BATCH
    while batch := list(islice(pending, length)):
        engine.scores(batch)
        length = min(2 * length, max(FIRST_BATCH, NODES_PER_BATCH // batch[0].size))
