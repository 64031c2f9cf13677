"""The default score."""

from collections.abc import Collection, Hashable
from math import fsum, log
from typing import Any

import numpy as np
from pydantic import Field

from cgsearch.graphs.structure import Family, Nodes, Pair, Structure
from cgsearch.models.links import Linked, link_evidence
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.misfit import misfit
from cgsearch.models.regressors.ridge import TUNING
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores import screening, sketches
from cgsearch.scores.base import DECISIVE, Prospects, Score
from cgsearch.scores.prior import HIDDEN_PRICE, Edges, edge_count_prior, flag_price, stakes
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

TIES = 1.5
UNSEEN = 14.0  # nats of misfit, for a column whose values reveal nothing of its noise


class Evidence(Score):
    """The log posterior odds of a graph against the one without edges, in nats, with errors of any shape."""

    name = "evidence"
    knows_groups = True
    knows_regimes = True

    penalty: float = Field(1.0, ge=0)
    """What an edge costs in nats, beside its fit's Occam factor and the prior on the number of edges."""
    least_gain: float = Field(0.007, ge=0)
    """The nats for each row that an edge must gain, so that more rows do not turn a slight misfit into edges."""
    max_rows: int = Field(50_000, ge=100)
    """Score a random sample of this many rows from a longer table."""

    def rows_used(self, table: Table) -> int:
        return min(table.rows, self.max_rows)

    def terms(self, graph: Structure, nodes: Collection[int]) -> list[Hashable]:
        linked = [Linked.of(graph, component) for component in graph.components(nodes)]
        return [*map(graph.family, nodes), *linked, Edges(graph.edge_count)]

    def value(self, work: Workspace, term: Any) -> float:
        return edge_count_prior(work.table, term.number) if isinstance(term, Edges) else super().value(work, term)

    def family(self, work: Workspace, family: Family) -> float:
        if not family.parents:
            return 0.0
        gain = fit_family(work, family).nats - fit_family(work, Family(family.node, ())).nats
        return gain - fsum(self.prices(work, family.node)[list(family.parents)])

    def component(self, work: Workspace, component: Any) -> float:
        families = {family.node: family for family in component.component.families}
        prices = (
            self.prices(work, a)[b] + flag_price(work, families[a], families[b]) for a, b in component.component.links
        )
        return link_evidence(work, component) - fsum(prices)

    def prices(self, work: Workspace, node: int) -> Array:
        """Of an edge to each other node: the penalty, raised until all that it pays reaches the least gain."""
        return _prices(work, node, self.penalty, self.least_gain)

    def full_price(self, work: Workspace, node: int) -> float:
        """About what the simplest edge at this node must gain."""
        return float(self.prices(work, node)[node]) + _usual_cost(work.table)

    def hidden_price(self, work: Workspace, graph: Structure, nodes: Nodes) -> float:
        """Of a hidden cause of these nodes, as one more node with an arrow to each."""
        crowding = edge_count_prior(work.table, graph.edge_count) - edge_count_prior(
            work.table, graph.edge_count + len(nodes)
        )
        return HIDDEN_PRICE + crowding + fsum(self.prices(work, node)[node] for node in nodes)

    def margin(self, table: Table, pair: Pair, evidence: float, links_lost: int) -> float:
        """Between two numbers that are full of ties no density fits, and the misfit grows with the evidence."""
        return DECISIVE + (TIES * evidence * min(_chance_of_tie(table, node) for node in pair) if evidence > 0 else 0)

    def misfit(self, work: Workspace, family: Family) -> float:
        """What a test finds, and what coarse values would hide from one."""
        if family.node in work.table.inputs:
            return 0.0
        return misfit(work, family) + UNSEEN * (1 - fit_family(work, family).sharpness)

    def parent_prospects(self, work: Workspace, family: Family) -> Prospects:
        if family.node in work.table.inputs:
            return []
        fit, prices = fit_family(work, family), self.prices(work, family.node) + _usual_cost(work.table)
        tabular = bool(work.table.levels[family.node]) and not fit.curved
        found = screening.parent_prospects(work, family, fit.scores, prices - TUNING / 2 * tabular, fit.surprises)
        regime = work.table.regime  # no parent, since each mechanism finds its own regimes
        return [prospect for prospect in found if prospect[0] != regime.node] if regime else found

    def sketch(self, work: Workspace, family: Family) -> Prospects | None:
        if (gains := sketches.toggle_gains(work, family)) is None:
            return None
        present = np.bincount(family.parents, minlength=len(gains)) > 0
        gains = (gains + (self.prices(work, family.node) + log(len(gains))) * np.where(present, 1, -1)).round(6)
        gains[family.node] = 0
        return [(int(n), float(gains[n])) for n in (-gains).argsort(kind="stable") if present[n] or gains[n] > 0]

    def link_prospects(self, work: Workspace, graph: Structure) -> list[Pair]:
        table, found = work.table, set[Pair]()
        fits = {node: fit_family(work, graph.family(node)) for node in range(graph.size) if node not in table.inputs}
        for level in range(1 + len(table.groupings)):
            if nodes := [node for node, fit in fits.items() if fit.scores[level] is not None]:
                prices = np.array([self.full_price(work, node) for node in nodes])
                pairs = screening.link_prospects(np.array([fits[node].scores[level] for node in nodes]), prices / 1.6)
                found.update((nodes[a], nodes[b]) for a, b in pairs)
        return sorted(found)


@cached
def _prices(work: Workspace, node: int, penalty: float, least_gain: float) -> Array:
    """In a table without curves, a parent has one prior variance to learn where its fit has paid for two."""
    floor = least_gain * np.minimum(stakes(work), stakes(work)[node]) - _usual_cost(work.table)
    return np.maximum(penalty, floor) - TUNING / 2 * sketches.is_straight(work)


def _chance_of_tie(table: Table, node: int) -> float:
    """How often two rows hold the same number; 0 for categories, which have a likelihood made for them."""
    counts = np.unique(table.column(node)[:1000], return_counts=True)[1]
    return 0.0 if table.levels[node] else float(counts @ (counts - 1) / counts.sum() ** 2)


def _usual_cost(table: Table) -> float:
    """What an edge of a sparse graph pays beside its price and its parameters."""
    return log(table.size) + TUNING
