"""Tabu search as a strategy: `cgsearch learn DATA --strategy tabu`."""

from collections import deque

from pydantic import PositiveInt

import cgsearch


class Tabu(cgsearch.Strategy):
    """Always take the best move, even downhill, but never back to a recent graph."""

    name = "tabu"

    memory: PositiveInt = 50
    """How many of the latest graphs are tabu."""
    patience: PositiveInt = 30
    """Stop after this many moves without a new best."""

    def search(self, engine: cgsearch.Engine) -> None:
        graph = engine.domain.start()
        [best] = engine.scores([graph])
        recent, stale = deque([graph], maxlen=self.memory), 0
        while stale < self.patience:
            moves = [move for move in engine.domain.moves(graph) if graph.apply(move) not in recent]
            if not moves:
                return
            gains = engine.gains([(graph, [move]) for move in moves])
            graph = graph.apply(moves[gains.index(max(gains))])
            recent.append(graph)
            [score] = engine.scores([graph])
            best, stale = (score, 0) if score > best else (best, stale + 1)


@cgsearch.hookimpl
def cgsearch_strategies() -> dict[str, type]:
    return {"tabu": Tabu}
