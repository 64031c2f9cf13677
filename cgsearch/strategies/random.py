"""Search by drawing graphs at random."""

from collections.abc import Iterable, Iterator

from pydantic import Field

from cgsearch.engine import Engine
from cgsearch.strategies.base import Strategy
from cgsearch.strategies.batches import score_all
from cgsearch.structure import Structure


class RandomSearch(Strategy):
    """Score random graphs, drawn uniformly up to five nodes and sparsely beyond. A repeat is scored once."""

    name = "random"

    draws: int = Field(10_000, ge=1)
    """How many graphs to draw."""

    def search(self, engine: Engine) -> None:
        score_all(engine, _distinct(engine.domain.sample(self.draws, engine.rng)))


def _distinct(graphs: Iterable[Structure]) -> Iterator[Structure]:
    seen = set[Structure]()
    for graph in graphs:
        if graph not in seen:
            seen.add(graph)
            yield graph
