"""The default score."""

from collections.abc import Collection, Hashable
from math import log

import numpy as np
from pydantic import Field

from cgsearch.graphs.structure import Component, Family, Pair, Structure
from cgsearch.models.workspace import Workspace
from cgsearch.scores import screening
from cgsearch.scores.base import DECISIVE, Prospects, Score
from cgsearch.scores.evidence.bows import Bowed, with_descents
from cgsearch.scores.evidence.copula import bowed_dependence, dependence
from cgsearch.scores.evidence.groups import varying
from cgsearch.scores.evidence.misfit import misfit
from cgsearch.scores.evidence.nodes import error_scores, error_views, explain
from cgsearch.scores.evidence.targets import chance_of_tie
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

LINK_SHARE = 0.8
DECISIVE_SHARE = 0.075
TIE_SHARE = 1.5
UNLIKE_MODELS = 0.5  # nats a group: about what a shape and a scale can gain over a Gaussian
UNSEEN_MISFIT = 1.5  # for each nat of misfit that a test finds


class Evidence(Score):
    """The log marginal likelihood of the table in nats, with errors of any shape, less a price for each edge."""

    name = "evidence"
    knows_groups = True

    penalty: float = Field(4.5, ge=0)
    """An arrow's price in nats, to which the log of the number of columns is added."""
    least_gain: float = Field(0.007, ge=0)
    """The nats for each row that an edge must gain, so that more rows do not turn a slight misfit into edges."""
    max_rows: int = Field(50_000, ge=100)
    """Score a random sample of this many rows from a longer table."""

    def rows_used(self, table: Table) -> int:
        return min(table.rows, self.max_rows)

    def terms(self, graph: Structure, nodes: Collection[int]) -> list[Hashable]:
        return [*map(graph.family, nodes), *(with_descents(graph, component) for component in graph.components(nodes))]

    def family(self, work: Workspace, family: Family) -> float:
        table, (node, parents) = work.table, family
        price = sum(self._arrow_price(table, table.draws(parent, node)) for parent in parents)
        if table.grouping_of(node):  # what is fixed for a group seldom comes from what varies within it
            price += self.penalty * len(varying(table, parents))
        return explain(work, family).nats - price

    def component(self, work: Workspace, component: Component | Bowed) -> float:
        table, links = work.table, (component.component if isinstance(component, Bowed) else component).links
        gain = bowed_dependence(work, component) if isinstance(component, Bowed) else dependence(work, component)
        return gain - sum(self._link_price(table, table.draws(*link)) for link in links)

    def errors(self, work: Workspace, family: Family) -> Array:
        """A node's errors under its best model, after any log and rescaling."""
        return explain(work, family).errors

    def margin(self, table: Table, pair: Pair, evidence: float, links_lost: int) -> float:
        """A few nats, or a share of the edge's evidence, since a slight misfit grows with it.

        The share rises for a nearly exact relation, whose errors are mostly the fit's own, and for ties, which favour
        the tied column as the cause. Links are cheap by choice, so what a rival pays to give them up does not count.
        A trait's errors may have any shape, but a group's random effect may not, so between the two a rival needs more.
        """
        draws = table.draws(*pair)
        share = max(
            DECISIVE_SHARE * max(evidence / draws, 1), *(TIE_SHARE * chance_of_tie(table, node) for node in pair)
        )
        discount = self._link_price(table, draws) * (1 / LINK_SHARE - 1)
        unlike = min(UNLIKE_MODELS * draws, evidence) * (table.grouping_of(pair[0]) is not table.grouping_of(pair[1]))
        return max(DECISIVE, self._arrow_price(table, draws), share * evidence) + discount * max(links_lost, 0) + unlike

    def misfit(self, work: Workspace, family: Family) -> float:
        return UNSEEN_MISFIT * misfit(work, family) if family.parents else 0.0

    def parent_prospects(self, work: Workspace, family: Family) -> Prospects:
        hopes: dict[int, float] = {}
        for level, errors, among in error_views(work, family):
            price = self._arrow_price(work.table, level.table.rows)
            for node, hope in screening.parent_prospects(level, family, errors, price, among):
                hopes[node] = max(hope, hopes.get(node, hope))
        return sorted(hopes.items(), key=lambda prospect: -prospect[1])

    def link_prospects(self, work: Workspace, graph: Structure) -> list[Pair]:
        found = list[Pair]()
        for grouping in [None, *work.table.groupings]:
            errors = np.array([error_scores(work, graph.family(node), grouping) for node in range(graph.size)])
            pairs = screening.link_prospects(errors, self._link_price(work.table, errors.shape[1]) / 2)
            found += [pair for pair in pairs if work.table.grouping_of(*pair) is grouping]
        return found

    def _arrow_price(self, table: Table, draws: int) -> float:
        return max(self.penalty + log(table.size), self.least_gain * draws)

    def _link_price(self, table: Table, draws: int) -> float:
        """Below a straight-line arrow with its Occam factor, so that a link wins where no direction does.

        Above two thirds of it, or three links would always be cheaper than the two arrows of a collider.
        """
        return LINK_SHARE * (self._arrow_price(table, draws) + log(draws) / 2 + 0.5)
