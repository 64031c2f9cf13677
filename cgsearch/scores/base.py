"""What a score is."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any, ClassVar

from cgsearch.errors import Unsupported
from cgsearch.graphs.structure import Component, Family, Pair, Structure
from cgsearch.models.workspace import Workspace
from cgsearch.support.part import Part
from cgsearch.tables.table import Table

DECISIVE = 8.0  # nats

Prospects = list[tuple[int, float]]


class Score(Part):
    """A sum of terms; higher is better. The engine computes each term once, so a move costs only those it changes.

    By default there is a term for each family and one for each connected set of errors: define `family` and
    `component`. To split a graph in another way, define `terms` and `value`.
    """

    knows_groups: ClassVar[bool] = False
    """Whether it allows for the table's `groupings`. If not, the user is told."""
    knows_regimes: ClassVar[bool] = False
    """Whether it allows for the table's `regime`. If not, such a table is refused."""

    is_likelihood: ClassVar[bool] = True
    """Whether it is a log-likelihood or a log posterior. If not, edges get no probabilities."""

    def check(self, table: Table) -> None:
        """Raise a `UserError` if this score cannot take the table."""

    def rows_used(self, table: Table) -> int:
        """How many of the table's rows to score."""
        return table.rows

    def terms(self, graph: Structure, nodes: Collection[int]) -> Iterable[Hashable]:
        """The terms that depend on the parents or neighbours of these nodes, each once.

        `nodes` holds whole connected sets of errors. A term is a nested tuple of integers and strings that says all
        that its value depends on.
        """
        return [*map(graph.family, nodes), *graph.components(nodes)]

    def value(self, work: Workspace, term: Any) -> float:
        return self.family(work, term) if isinstance(term, Family) else self.component(work, term)

    def family(self, work: Workspace, family: Family) -> float:
        """How well a node's parents explain it."""
        raise NotImplementedError

    def component(self, work: Workspace, component: Component) -> float:
        """What is gained by letting a connected set of errors depend on each other."""
        raise Unsupported(
            f"The score {type(self).__name__} defines no `component`, so it cannot judge dependent errors."
            ' Use --space dag (in Python, space="dag"), or define that method.'
        )

    def margin(self, table: Table, pair: Pair, evidence: float, links_lost: int) -> float:
        """How far a rival must fall behind for the odds against it to be nine to one, which decides an edge.

        `links_lost` is how many fewer undirected edges the rival has.
        """
        return DECISIVE

    def misfit(self, work: Workspace, family: Family) -> float:
        """Optional: how much of a node's term may be down to a model that does not fit.

        A rival that changes this node must fall behind by that much more than the `margin`.
        """
        return 0.0

    def parent_prospects(self, work: Workspace, family: Family) -> Prospects | None:
        """Optional: the nodes worth trying as one more parent, best first, and the present parents.

        Each comes with a cheap and hopeful guess of the gain from adding or dropping it. The repair after a kick
        keeps a parent whose guess is below zero.
        """
        return None

    def sketch(self, work: Workspace, family: Family) -> Prospects | None:
        """Optional: like `parent_prospects`, but exact for a very cheap stand-in for `family`, and all best first.

        It lists the parents, and the nodes that gain as one more. The search then starts from the stand-in's best DAG.
        """
        return None

    def link_prospects(self, work: Workspace, graph: Structure) -> list[Pair] | None:
        """Optional: the pairs (a, b), a < b, whose errors look dependent in this graph."""
        return None
