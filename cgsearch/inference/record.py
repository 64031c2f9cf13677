"""The contents of result.json: all that is needed to print, draw or export a result."""

from collections.abc import Hashable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from cgsearch.graphs.named import Graph
from cgsearch.wording import lag_name

FORMAT = 2

Kind = Literal["directed", "undirected"]
Reading = Literal["supplied", "cause", "dependent errors", "undecided"]
Grounds = Literal["knowledge", "time", "experiment", "collider", "shape", ""]
Share = Annotated[float, Field(ge=0, le=1)]


class Entry(BaseModel):
    # JSON has no infinity, so a score of minus infinity is written as a string.
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="strings")


class Between(Entry):
    """Something that is said of two nodes."""

    source: str
    target: str

    @property
    def ends(self) -> frozenset[str]:
        return frozenset((self.source, self.target))


class BareEdge(Between):
    kind: Kind
    lag: int = Field(0, ge=0)
    """The steps by which the source comes before the target. With a lag, the two may be the same column."""


class Edge(BareEdge):
    evidence: float | None
    """The score lost without the edge. None where no graph without it is allowed, or time ran out."""
    direction_evidence: float | None
    """The score lost in the best rival that joins the two nodes in another way. None likewise."""
    decided: bool
    supplied: bool = False
    """Required by the user's knowledge."""
    probability: Share | None = None
    """Of the edge as marked. None if the score gives no probabilities."""
    grounds: Grounds = ""
    """What the direction of a decided arrow rests on."""
    reason: str = ""
    """Why an edge is undecided."""
    size: FiniteFloat | None = None
    """An arrow's part in its target, in the target's standard deviations; or a link's correlation."""
    monotone: bool = True
    """False if the target both rises and falls with the source, or the source's categories have no order."""
    hidden: str = ""
    """The hidden cause that it stands for or passes through."""

    @property
    def reading(self) -> Reading:
        """What may be claimed of this edge."""
        if self.supplied:
            return "supplied"
        if not self.decided:
            return "undecided"
        return "cause" if self.kind == "directed" else "dependent errors"


class Possibility(BareEdge):
    probability: Share


class Hidden(Entry):
    """A hidden cause of three or more columns."""

    name: str
    columns: list[str]
    evidence: float
    """Its lead over the edges among its columns that it replaced."""
    probability: Share
    edges: list[Edge]
    """Those that lead to it, and from it to its columns."""


class Faint(Between):
    """Two nodes that are surely dependent, though too faintly for an edge."""

    correlation: float
    """Of their noises."""


class RankedGraph(Entry):
    score: float
    edges: list[BareEdge]


class NodeCheck(Entry):
    node: str
    explained: float | None
    """The share of variance that the parents explain. None without parents."""
    p_value: Share | None
    """Of the hypothesis that the error is independent of all that the graph says it is. None if that is nothing."""
    depends_on: str | None
    """The node that speaks most against that hypothesis. Its own name stands for its fitted value."""
    in_spread: bool
    """Whether it does so through the error's spread or shape, more than through its mean."""
    passed: bool


class Check(Entry):
    rows: int
    level: Share
    """The chance that any node fails when the model is right."""
    nodes: list[NodeCheck]

    @property
    def failures(self) -> list[NodeCheck]:
        return [node for node in self.nodes if not node.passed]


class Curve(Entry):
    """One parent's part in a node's fitted function, and a sample of that part plus the error."""

    parent: str
    levels: list[str]
    """The labels of x = 0, 1, ... if the parent is categorical."""
    line: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=1)]
    points: list[tuple[FiniteFloat, FiniteFloat]]
    size: FiniteFloat | None = None
    monotone: bool = True


class NodeFit(Entry):
    node: str
    level: str | None
    """For a categorical node, the category whose probability is drawn."""
    logged: bool = False
    """Whether the node's natural logarithm is drawn, as it may be in a result of format 1."""
    curves: list[Curve]
    residuals: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=1)]
    """A sample of (fitted value, error)."""


class PairFrequency(Between):
    """How the resamples joined two nodes. The three directions are shares of those that joined them at all."""

    presence: Share
    forward: Share
    backward: Share
    undirected: Share
    lag: int = 0


class Bootstrap(Entry):
    resamples: int
    rows: int
    """In each resample."""
    pairs: list[PairFrequency]
    consensus: list[BareEdge]


class Record(Entry):
    format: int = FORMAT
    name: str = ""
    """That of the data's file, without its folder."""
    nodes: list[str]
    score: float
    edges: list[Edge]
    ranking: list[RankedGraph]
    probabilities: list[Possibility] = []
    """Of the best graph's edges and of others."""
    hidden: list[Hidden] = []
    faint: list[Faint] = []
    finished: bool = True
    """False if a time limit or Ctrl-C cut the work short."""
    settings: dict[str, Any] = {}
    seed: int = 0
    versions: dict[str, str] = {}
    rows: int | None = None
    column_types: dict[str, str] = {}
    notices: list[str] = []
    """What was done to the table."""
    counts: dict[str, int] = {}
    """Graphs tried, terms computed, fits and cache hits."""
    trace: list[tuple[int, float]] = []
    """(graphs tried, score) at each new best."""
    shifts: list[tuple[str, str]] = []
    """The pairs (regime, column) whose mechanism differs from the control's, known targets among them."""
    check: Check | None = None
    bootstrap: Bootstrap | None = None
    fits: list[NodeFit] = []
    model: dict[str, Any] | None = None
    """The fitted `CausalModel`. None if the run was cut short, or the regressor's fit cannot be stored."""

    @model_validator(mode="after")
    def _edges_join_nodes(self) -> Self:
        known = set(self.nodes)
        if len(known) < len(self.nodes):
            raise ValueError("a node is listed twice")
        ranked = (edge for rank in self.ranking for edge in rank.edges)
        edges: list[Between] = [*self.edges, *ranked, *self.probabilities, *self.faint]
        if self.bootstrap:
            edges += [*self.bootstrap.pairs, *self.bootstrap.consensus]
        for edge in edges:
            if not edge.ends <= known or (edge.source == edge.target and not getattr(edge, "lag", 0)):
                raise ValueError(f"the edge from {edge.source!r} to {edge.target!r} does not join two of the nodes")
        return self

    def unfolded(self) -> Self:
        """With each hidden cause as a node, in place of the edges that stand for it."""
        edges = [edge for edge in self.edges if not edge.hidden]
        edges += [edge for cause in self.hidden for edge in cause.edges]
        return self.model_copy(update={"nodes": [*self.nodes, *(cause.name for cause in self.hidden)], "edges": edges})

    def fit_of(self, node: str) -> NodeFit | None:
        return next((fit for fit in self.fits if fit.node == node), None)

    def persistent(self) -> list[str]:
        """The hidden causes that follow their own last value. That is part of their model, and no edge."""
        parents = {(curve.parent, fit.node) for fit in self.fits for curve in fit.curves}
        return [cause.name for cause in self.hidden if (lag_name(cause.name, 1), cause.name) in parents]

    def curves_of(self, edge: Edge) -> list[Curve]:
        """An arrow's curve. One with a lag may have two: of the source's value, and of its change."""
        fit = self.fit_of(edge.target) if edge.kind == "directed" else None
        lagged = [lag_name(edge.source, edge.lag, change) for change in (False, True)]
        return [c for c in fit.curves if c.parent in (lagged if edge.lag else [edge.source])] if fit else []

    def frequencies(self, edges: list[Edge]) -> list[tuple[float | None, float | None]]:
        """For each edge, the share of resamples that join its nodes, and the share of those that do so in its way.

        The resamples take the hidden causes as given, so they say nothing of an edge at one.
        """
        pairs = {slot(pair): pair for pair in self.bootstrap.pairs} if self.bootstrap else {}
        hidden = {cause.name for cause in self.hidden}

        def shares(edge: Edge) -> tuple[float | None, float | None]:
            if not self.bootstrap or edge.hidden or hidden & edge.ends:
                return None, None
            if not (pair := pairs.get(slot(edge))):
                return 0.0, None
            arrow = pair.forward if edge.source == pair.source else pair.backward
            return pair.presence, pair.undirected if edge.kind == "undirected" else arrow

        return list(map(shares, edges))

    def graph(self, edges: list[BareEdge] | list[Edge]) -> Graph:
        """The graph on the result's nodes with those of these edges that have no lag."""
        directed, undirected = (
            [(edge.source, edge.target) for edge in edges if edge.kind == kind and not edge.lag]
            for kind in ("directed", "undirected")
        )
        return Graph(self.nodes, directed, undirected)


def slot(edge: BareEdge | PairFrequency) -> Hashable:
    """The same for all the ways of joining two nodes at one time. Each lagged arrow has a slot of its own."""
    return (edge.source, edge.target, edge.lag) if edge.lag else edge.ends
