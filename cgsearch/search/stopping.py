"""Runs a strategy so that a time limit or Ctrl-C keeps what it has found."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from cgsearch.errors import UserError
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.strategies.base import Strategy

SEARCHING = 0.9  # of the time that is left; the rest is for weighing the best graph's edges


@contextmanager
def keeping_time_back(engine: Engine) -> Iterator[None]:
    deadline, now = engine.deadline, monotonic()
    engine.deadline = now + SEARCHING * (deadline - now)
    yield
    engine.deadline = deadline


def run_strategy(strategy: Strategy, engine: Engine) -> bool:
    """Search, and say whether the search finished. Either way the engine's ranking then holds a graph."""
    try:
        strategy.search(engine)
    except (TimeIsUp, KeyboardInterrupt):
        engine.salvage()
        return False
    if not engine.ranking.entries:
        raise UserError(f"The strategy {strategy.spec()['name']!r} passed no allowed graph to `engine.scores`.")
    return True
