"""Search by drawing graphs at random."""

from pydantic import Field

from cgsearch.graphs.structure import Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.base import Strategy
from cgsearch.search.strategies.batches import batches


class RandomSearch(Strategy):
    """Score random graphs, drawn uniformly up to five nodes and sparsely beyond. A repeat is scored once."""

    name = "random"

    draws: int = Field(10_000, ge=1)
    """How many graphs to draw."""

    def search(self, engine: Engine) -> None:
        seen = set[Structure]()
        for batch in batches(engine.domain.sample(self.draws, engine.rng)):
            engine.scores([graph for graph in dict.fromkeys(batch) if graph not in seen])
            seen.update(batch)
