"""Hidden causes in a result. The search has them as nodes, and the result's graph as links among their columns."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from scipy.special import expit

from cgsearch.inference.record import BareEdge, Edge, Hidden, Possibility, Record, slot
from cgsearch.search.strategies.rivals import DECIDED
from cgsearch.search.widening import HiddenCause

Joined = TypeVar("Joined", bound=BareEdge)


def project(record: Record, causes: Sequence[HiddenCause], names: Sequence[str], doubts: Mapping[str, str]) -> Record:
    """The record on the table's own columns. `doubts` are the reasons why nothing at a column can be decided."""
    if not causes:
        return record
    hidden = {names[cause.node]: _describe(record, cause, names, doubts) for cause in causes}
    links = [link for cause in hidden.values() for link in _links(cause, record)]
    below = _columns_below(hidden)

    def onto_columns(edges: Sequence[Joined], graph: Sequence[BareEdge]) -> list[Joined]:
        """Nothing is passed on to a pair that the graph joins itself."""
        joined = set(map(slot, graph))
        passed = (each for edge in edges for each in _through(edge, hidden, below) if slot(each) not in joined)
        return _once([*(edge for edge in edges if not edge.ends & hidden.keys()), *passed])

    def folded(edges: Sequence[BareEdge]) -> list[BareEdge]:
        return _once(onto_columns(edges, edges) + [BareEdge(**dict(link)) for link in links])

    edges = _once(onto_columns(record.edges, record.edges) + links)
    indirect = [Possibility(**dict(edge)) for edge in edges if edge.hidden and record.finished]
    taken = set(map(slot, indirect))
    others = [each for each in onto_columns(record.probabilities, edges) if slot(each) not in taken]
    update = {
        "nodes": [node for node in record.nodes if node not in hidden],
        "hidden": list(hidden.values()),
        "edges": edges,
        "probabilities": sorted(indirect + others, key=lambda each: -round(each.probability, 6)),
        "ranking": [entry.model_copy(update={"edges": folded(entry.edges)}) for entry in record.ranking],
        "faint": [faint for faint in record.faint if not faint.ends & hidden.keys()],
    }
    if bootstrap := record.bootstrap:
        pairs = [pair for pair in bootstrap.pairs if not pair.ends & hidden.keys()]
        update["bootstrap"] = bootstrap.model_copy(update={"pairs": pairs, "consensus": folded(bootstrap.consensus)})
    return record.model_copy(update=update)


def _describe(record: Record, cause: HiddenCause, names: Sequence[str], doubts: Mapping[str, str]) -> Hidden:
    name = names[cause.node]
    own = [names[node] for node in cause.proposal.nodes]
    doubt = next((doubts[column] for column in own if column in doubts), "")
    chance = min(float(expit(cause.proposal.log_odds)), 0.5 if doubt else 1.0)
    verdict = {"supplied": False, "decided": chance >= DECIDED, "probability": chance, "grounds": ""}
    verdict["reason"] = "" if chance >= DECIDED else doubt or "edges among its columns fit nearly as well"
    edges = [
        e
        for e in record.edges
        if e.target == name != e.source or (e.source == name and e.target in record.column_types)
    ]
    edges = [edge.model_copy(update=verdict) if record.finished and edge.target in own else edge for edge in edges]
    reached = {edge.target for edge in edges}
    columns = [node for node in record.column_types if node in reached]
    return Hidden(name=name, columns=columns, evidence=cause.proposal.gain, probability=chance, edges=edges)


def _links(cause: Hidden, record: Record) -> Iterator[Edge]:
    """Each is as sure as the less sure of the two arrows that it stands for."""
    arrows = {edge.target: edge for edge in cause.edges}
    joined = {edge.ends for edge in record.edges if not edge.lag}
    for a, b in combinations(cause.columns, 2):
        if frozenset((a, b)) not in joined:
            weaker = min(arrows[a], arrows[b], key=lambda edge: edge.probability or 0)
            fields = weaker.model_dump(include={"decided", "probability", "reason"})
            fields |= {"evidence": None, "direction_evidence": cause.evidence, "hidden": cause.name}
            yield Edge(source=a, target=b, kind="undirected", **fields)


def _columns_below(hidden: dict[str, Hidden]) -> dict[str, list[str]]:
    """For each hidden cause, its own columns and those of the hidden causes that it leads to."""

    def below(name: str) -> list[str]:
        arrows = (edge for cause in hidden.values() for edge in cause.edges if edge.kind == "directed")
        children = (edge.target for edge in arrows if edge.source == name and edge.target in hidden)
        return [*hidden[name].columns, *(column for child in children for column in below(child))]

    return {name: below(name) for name in hidden}


def _through(edge: Joined, hidden: dict[str, Hidden], below: dict[str, list[str]]) -> Iterator[Joined]:
    """A parent of a hidden cause is one of all the columns below it. Two joined causes link their first columns."""
    if edge.target not in hidden:
        return
    columns = below[edge.target]
    tag = {"hidden": edge.target, "size": None} if isinstance(edge, Edge) else {}
    if edge.source not in hidden:
        targets = [column for column in columns if edge.lag or column != edge.source]
        yield from (edge.model_copy(update=tag | {"target": target}) for target in targets)
    elif (first := hidden[edge.source].columns[0]) != columns[0]:
        yield edge.model_copy(update=tag | {"source": first, "target": columns[0], "kind": "undirected"})


def _once(edges: Iterable[Joined]) -> list[Joined]:
    """The first of each edge, since several ways through hidden causes may give the same one."""
    firsts = dict[Hashable, Joined]()
    for edge in edges:
        firsts.setdefault((slot(edge), edge.kind == "directed" and edge.source), edge)
    return list(firsts.values())
