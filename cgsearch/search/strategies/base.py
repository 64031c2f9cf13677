"""What a search strategy is."""

from cgsearch.graphs.domain import Domain
from cgsearch.search.engine import Engine
from cgsearch.support.part import Part


class Strategy(Part):
    """Proposes graphs. It knows no data, score or executor."""

    def check(self, domain: Domain) -> None:
        """Raise a `UserError` if this strategy cannot search the domain."""

    def search(self, engine: Engine) -> None:
        """Ask the engine to score members of `engine.domain`; it keeps the best. Draw from `engine.rng` alone.

        Large batches run in parallel. The engine raises `TimeIsUp` to stop a search; let that pass.
        """
        raise NotImplementedError
