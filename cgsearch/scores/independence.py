"""Scores that ask how far the residuals are from independent, a pair at a time."""

from collections.abc import Collection, Hashable
from typing import Any

from pydantic import Field

from cgsearch.graphs.structure import Component, Family, Structure
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.residuals import NumericScore, Residual, error_scores, residuals, tied_normal_scores, whitened
from cgsearch.support.arrays import Array


class IndependenceScore(NumericScore):
    """Minus the dependence between each pair of residuals, less a penalty for each edge.

    A residual is a node's error, whitened together with the errors linked to it. Under the true graph all are
    independent. Define `features` and `dependence`; a move then recomputes only the pairs that it changes.
    """

    penalty: float = Field(8.0, ge=0, allow_inf_nan=False)
    """What each edge costs, in units of the dependence."""

    is_likelihood = False

    def features(self, errors: Array) -> Array:
        """All that `dependence` needs to know of one residual, which comes as normal scores. It is cached."""
        raise NotImplementedError

    def dependence(self, a: Array, b: Array) -> float:
        """From the features of two residuals: a few units if they are independent, and growing with n if not."""
        raise NotImplementedError

    def __hash__(self) -> int:
        """A score is part of the key of its features, even if a setting of it is a list."""
        return hash(type(self))

    def terms(self, graph: Structure, nodes: Collection[int]) -> list[Hashable]:
        every, chosen = residuals(graph), set(nodes)
        pairs = [(every[b], every[a]) for a in chosen for b in range(a) if b not in chosen]
        pairs += [(every[a], later) for a in chosen for later in every[a + 1 :]]
        return [*pairs, *[(node, 2 * len(graph.parents[node]) + len(graph.neighbours[node])) for node in chosen]]

    def value(self, work: Workspace, term: Any) -> float:
        first, second = term
        if isinstance(first, int):  # a node, and the halves of edges that it pays for
            return -self.penalty * second / 2
        return -float(self.dependence(_features(work, self, first), _features(work, self, second)))


@cached
def _features(work: Workspace, score: IndependenceScore, residual: Residual) -> Array:
    node, sources = residual
    if isinstance(sources, Component):
        return score.features(tied_normal_scores(whitened(work, node, sources)))
    return score.features(error_scores(work, Family(node, sources)))
