"""Runs a strategy so that a time limit or Ctrl-C keeps what it has found."""

from cgsearch.errors import UserError
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.strategies.base import Strategy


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
