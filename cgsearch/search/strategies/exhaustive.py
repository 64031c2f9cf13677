"""Search by scoring every graph."""

from pydantic import Field

from cgsearch.errors import UserError
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.spaces.census import COUNTLESS
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.base import Strategy
from cgsearch.search.strategies.batches import batches


class Exhaustive(Strategy):
    """Score every graph. That is within reach for four or five columns, and for more under enough knowledge."""

    name = "exhaustive"

    max_graphs: int = Field(1_000_000, ge=1, lt=COUNTLESS)
    """Refuse a search of more graphs than this."""

    def check(self, domain: Domain) -> None:
        count = domain.count()
        if count.graphs > self.max_graphs:
            raise UserError(
                f"An exhaustive search on {domain.size} columns would visit {count} graphs, and its setting max_graphs"
                f" is {self.max_graphs:,}. Use the strategy hill-climb, fewer columns or more knowledge."
            )

    def search(self, engine: Engine) -> None:
        for batch in batches(engine.domain.enumerate()):
            engine.scores(batch)
