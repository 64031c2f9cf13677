"""Proposes hidden causes where columns hang together, and weighs each against the edges that it would replace."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import FORWARD, LINK, NO_EDGE, Family, Move, Nodes, Pair, Structure
from cgsearch.models.latent.fitting import Latent, fit_latent
from cgsearch.models.regressors.basis import coarse_basis
from cgsearch.models.workspace import Workspace
from cgsearch.scores import screening
from cgsearch.scores.base import DECISIVE
from cgsearch.scores.evidence import Evidence
from cgsearch.search.clusters import FEWEST, find_cliques, find_clusters, without_first
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.climb import ascend
from cgsearch.search.strategies.kicks import kicks
from cgsearch.search.strategies.repair import repair
from cgsearch.search.strategies.rivals import log_odds
from cgsearch.support.arrays import Array

WITHIN_REACH = 1.5  # margins
LEAKY = 0.03  # nats a cell, at which a first principal component shows that a fit would be in vain
COARSENESS = 0.12  # of the evidence that it replaces, which a hidden cause may lose by its coarser fit alone
MOST_KICKED = 6  # columns


class Proposal(NamedTuple):
    """A hidden cause that was tried."""

    families: tuple[Family, ...]
    """Its columns, each with the parents that it has beside the hidden cause."""
    gain: float
    """Over the graph's own edges among them."""
    margin: float
    spared: Collection[Pair] = ()
    """The pairs among them that are joined beside it."""

    @property
    def nodes(self) -> Nodes:
        return tuple(family.node for family in self.families)

    @property
    def log_odds(self) -> float:
        return log_odds(self.gain, DECISIVE) - log_odds(-self.gain, self.margin)


def propose(engine: Engine, work: Workspace, graph: Structure, among: Nodes, early: bool) -> list[Proposal]:
    """Those that win or come close, the largest first. No two that win share a column.

    Early on, while the graph is rough, only the sets that would make a search slow are tried.
    """
    clusters = set(find_clusters(work, among))
    clusters |= {without_first(graph, nodes) for nodes in clusters if len(nodes) > FEWEST + 1}
    waiting = [
        nodes
        for nodes in sorted(clusters.union(() if early else find_cliques(graph, among)), key=lambda x: (-len(x), x))
        if len(_inside(graph, nodes)) >= len(nodes) + (1 if early else -1)
        and all(engine.domain.rules.allow(a, b, LINK) for a, b in combinations(nodes, 2))
    ]
    found, taken, wave = [], set[int](), 1
    while waiting:  # in waves, since one that wins spares those within it
        for answer in filter(None, engine.each(_try, graph, [(nodes, nodes in clusters) for nodes in waiting[:wave]])):
            proposal = Proposal(tuple(map(Family._make, answer[0])), *answer[1:3])
            if taken.isdisjoint(proposal.nodes):
                found.append(proposal)
                taken.update(proposal.nodes if proposal.gain > 0 else ())
        waiting, wave = [nodes for nodes in waiting[wave:] if taken.isdisjoint(nodes)], 2 * wave
    return found


def _try(engine: Engine, graph: Structure, candidate: tuple[Nodes, bool]) -> Proposal | None:
    (nodes, is_cluster), work, score = candidate, engine.worker.workspace(engine.rows), engine.worker.problem.score
    assert isinstance(score, Evidence)
    options = [_beside_parents(engine, work, score, graph, nodes)]
    if is_cluster and any(graph.adjacent(node).difference(nodes) for node in nodes):
        options.append(_in_between(engine, work, score, graph, nodes))
    return max(filter(None, options), key=lambda proposal: proposal.gain, default=None)


def _inside(graph: Structure, nodes: Nodes) -> list[Move]:
    """The edges among some nodes."""
    return [
        Move(a, b, graph.marks(a, b)) for a in nodes for b in sorted(graph.adjacent(a).intersection(nodes)) if a < b
    ]


def _beside_parents(
    engine: Engine, work: Workspace, score: Evidence, graph: Structure, nodes: Nodes
) -> Proposal | None:
    """The columns keep their parents from outside the set.

    Their neighbours there become parents too. Else a link and the hidden cause would both be paid for one dependence.
    """
    outside = [(other, node) for node in nodes for other in graph.neighbours[node] if other not in nodes]
    inside = [move._replace(marks=NO_EDGE) for move in _inside(graph, nodes)]
    moves = [*inside, *(Move(*pair, graph.marks(*pair) - LINK or FORWARD) for pair in outside)]
    [gain] = engine.gains([(graph, moves)])
    return _weigh(engine, work, score, graph.apply(*moves), nodes, to_beat=-gain)[0]


def _in_between(engine: Engine, work: Workspace, score: Evidence, graph: Structure, nodes: Nodes) -> Proposal | None:
    """The columns reach all others through the hidden cause alone. It must beat the best graph on just themselves."""
    size, empty = graph.size, Structure.of(graph.size)
    others = [node for node in range(size) if node not in nodes]

    def leak(residuals: Array) -> float:
        """What other columns still predict of each one, which the hidden cause has failed to pass on."""
        gains = screening.gains_by_column(work, residuals)[:, others] - score.full_price(work, nodes[0])
        return float(gains.max(axis=1).clip(0).sum())

    lines = np.array([coarse_basis(work, node)[0] for node in nodes], float)
    axis = np.linalg.eigh(lines @ lines.T)[1][:, -1]
    if leak(lines - np.outer(axis, axis @ lines)) > LEAKY * lines.size:
        return None
    own = _inside(graph, nodes)
    [reached] = engine.gains([(empty, own)])
    proposal, latent = _weigh(engine, work, score, empty, nodes, to_beat=reached)
    if not (proposal and latent):
        return None
    gain = proposal.gain - leak(latent.residuals)
    if gain < -WITHIN_REACH * proposal.margin:
        return None
    outside = [(others, range(size), FORWARD | LINK), (range(size), others, FORWARD)]
    rules = replace(engine.domain.rules, required={}).narrowed(size, outside)
    engine = engine.within(replace(engine.domain, rules=rules))
    best = ascend(engine, engine.domain, empty.apply(*own), ranked=False)
    gains = [repair(engine, best, kick)[0] for kick in kicks(engine.domain, best)] if len(nodes) <= MOST_KICKED else []
    [top] = engine.gains([(empty, [Move(a, b, best.marks(a, b)) for a, b in best.pairs])])
    return proposal._replace(gain=gain + reached - top - max([0.0, *gains]))


def _weigh(
    engine: Engine, work: Workspace, score: Evidence, bare: Structure, nodes: Nodes, to_beat: float
) -> tuple[Proposal | None, Latent | None]:
    """A hidden cause of these nodes of the `bare` graph, against edges that gain the nats `to_beat`."""
    families = tuple(map(bare.family, nodes))
    margin = DECISIVE + COARSENESS * max(to_beat, 0)
    needed = to_beat + score.hidden_price(work, bare, nodes)
    latent = fit_latent(work, families, needed - WITHIN_REACH * margin)
    engine.pulse()
    return latent and Proposal(families, float(latent.nats - needed), margin), latent
