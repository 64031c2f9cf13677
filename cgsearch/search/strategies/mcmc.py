"""Search by Markov chains at several temperatures (Geyer 1991)."""

from itertools import pairwise

import numpy as np
from pydantic import Field

from cgsearch.graphs.structure import Move
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.base import Strategy


class Mcmc(Strategy):
    """Metropolis chains over graphs, with chances in proportion to exp(score / temperature). The best visited wins."""

    name = "mcmc"

    steps: int = Field(2000, ge=1)
    """Of each chain. A step proposes uniform marks for a uniform pair."""
    chains: int = Field(6, ge=1)
    """Their temperatures rise from 1 in equal ratios. After each step, neighbours may swap graphs."""
    hottest: float = Field(100.0, ge=1, allow_inf_nan=False)
    """The last chain's temperature."""

    def search(self, engine: Engine) -> None:
        domain, rng, marks = engine.domain, engine.rng, engine.domain.space.marks
        heats, graphs = np.geomspace(1, self.hottest, self.chains), [domain.start()] * self.chains
        scores = engine.scores(graphs)
        for _ in range(self.steps if domain.size > 1 else 0):
            draws = rng.integers([domain.size, domain.size - 1, len(marks)], size=(self.chains, 3)).tolist()
            moves = [Move(a, b + (b >= a), marks[choice]) for a, b, choice in draws]
            legal = [chain for chain, move in enumerate(moves) if domain.admits(graphs[chain], move)]
            for chain, gain in zip(legal, engine.gains([(graphs[c], [moves[c]]) for c in legal]), strict=True):
                if gain > -heats[chain] * rng.exponential():
                    graphs[chain], scores[chain] = graphs[chain].apply(moves[chain]), scores[chain] + gain
                    engine.scores([graphs[chain]] * engine.ranking.wants(scores[chain]))
            for cold, hot in pairwise(range(self.chains)):
                if (scores[hot] - scores[cold]) * (1 / heats[cold] - 1 / heats[hot]) > -rng.exponential():
                    graphs[cold], graphs[hot] = graphs[hot], graphs[cold]
                    scores[cold], scores[hot] = scores[hot], scores[cold]
