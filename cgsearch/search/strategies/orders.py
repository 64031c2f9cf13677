"""A search over orders of the nodes on a score's sketch, after BOSS (Andrews 2023) and FLOP (Wienöbst 2025).

Moving one node in the order turns many arrows at once, and steps freely between Markov-equivalent graphs.
"""

from functools import cache
from math import fsum, log
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import FORWARD, Family, Nodes, Pair, Structure
from cgsearch.search.engine import Engine

TIED = 1e-3  # nats
PATIENCE = 12  # shuffles in a row that gain nothing


class Choice(NamedTuple):
    """A node's parents, and what they gain over none."""

    parents: Nodes = ()
    nats: float = 0.0


def sketched(engine: Engine) -> Structure | None:
    """The best DAG found on the sketch, if the score has one. Its arrows are allowed. The engine keeps the outcome."""
    if sketched not in engine.findings:
        size, found = engine.domain.size, None
        if size > 2 and engine.sketch(Family(0, ())) is not None:
            [arrows] = engine.each(_best_arrows, engine.domain.start(), [int(engine.rng.integers(2**32))])
            found = Structure.of(size, arrows)
        engine.findings[sketched] = found
    return engine.findings[sketched]


def _best_arrows(engine: Engine, start: Structure, seed: int) -> list[Pair]:
    """As one task, since its many questions are far cheaper to answer than to send."""
    return _Orders(engine).search(np.random.default_rng(seed)).arrows


class _Orders:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.toggles = cache(self._toggles)

    def search(self, rng: np.random.Generator) -> Structure:
        """Settle, swap a few nodes at random, and settle again. No step depends on how the nodes are numbered."""
        size = self.engine.domain.size
        order = sorted(range(size), key=lambda node: -round(fsum(self.toggles(node, ()).values()), 3))
        best, idle = self.settle(order, [Choice()] * size), 0
        while idle < PATIENCE:
            trial = order.copy()
            for a, b in rng.integers(size, size=(round(log(size)), 2)).tolist():
                trial[a], trial[b] = trial[b], trial[a]
            gain = _total(choices := self.settle(trial, best)) - _total(best)
            idle = 0 if gain > TIED else idle + 1
            if gain > -TIED:
                order, best = trial, choices
        return Structure.of(size, [(parent, node) for node in order for parent in best[node].parents])

    def settle(self, order: list[int], start: list[Choice]) -> list[Choice]:
        """Move each node to its best place in `order`, until none gains."""
        choices = start.copy()
        for place, node in enumerate(order):
            choices[node] = self.choose(node, choices[node], set(order[:place]))
        while True:
            self.engine.pulse()
            before = _total(choices)
            for node in order.copy():
                self.reinsert(node, order, choices)
            if _total(choices) < before + TIED:
                return choices

    def reinsert(self, node: int, order: list[int], choices: list[Choice]) -> None:
        """Slide a node to either end, and leave it where the total was highest. Of tied places, the last tried wins."""
        home = order.index(node)
        best, best_place, best_changes = 0.0, home, {}
        for step in (1, -1):
            earlier, changes, gain = set(order[:home]), {node: choices[node]}, 0.0
            for place in range(home + step, len(order) if step > 0 else -1, step):
                other = order[place]
                earlier ^= {other}
                first, second = (other, node) if step > 0 else (node, other)
                now = {node: changes[node], other: choices[other]}
                if second in now[first].parents or first in self.toggles(second, now[second].parents):
                    changes[node] = self.choose(node, now[node], earlier)
                    changes[other] = self.choose(other, now[other], earlier - {other} if step > 0 else earlier | {node})
                    gain += sum(changes[each].nats - now[each].nats for each in now)
                    if gain > best - TIED:
                        best, best_place, best_changes = max(gain, best), place, changes.copy()
        order.insert(best_place, order.pop(home))
        for each, choice in best_changes.items():
            choices[each] = choice

    def choose(self, node: int, start: Choice, earlier: set[int]) -> Choice:
        """Drop the parents that are not earlier; then add or drop whichever gains most, while any does."""
        parents, nats = start
        while True:
            gains = self.toggles(node, parents)
            due = [other for other in gains if other in parents and other not in earlier]
            if not (due := due or [other for other, gain in gains.items() if gain > TIED and other in earlier]):
                return Choice(parents, nats)
            parents, nats = tuple(sorted({due[0]}.symmetric_difference(parents))), nats + gains[due[0]]

    def _toggles(self, node: int, parents: Nodes) -> dict[int, float]:
        allow = self.engine.domain.rules.allow
        return {
            other: gain
            for other, gain in self.engine.sketch(Family(node, parents)) or ()
            if allow(other, node, FORWARD)
        }


def _total(choices: list[Choice]) -> float:
    return fsum(choice.nats for choice in choices)
