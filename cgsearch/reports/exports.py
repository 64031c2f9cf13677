"""A result as a graph for other programs. docs/results.md says what each kind of edge becomes."""

import logging
from typing import TYPE_CHECKING

from cgsearch.inference.record import Edge, Record
from cgsearch.reports import legend
from cgsearch.reports.context import with_context
from cgsearch.reports.frames import edge_rows
from cgsearch.wording import listed, printable

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger(__name__)


def to_networkx(record: Record) -> "nx.MultiDiGraph":
    graph = record.graph(record.edges).to_networkx()
    for edge, row in zip(record.edges, edge_rows(record), strict=True):
        ends = row.pop("source"), row.pop("target")
        known = {name: value for name, value in row.items() if value not in (None, "")}
        for a, b in [ends] if edge.kind == "directed" else [ends, ends[::-1]]:
            graph.add_edge(a, b, f"lag {edge.lag}" if edge.lag else edge.kind, **known, reading=edge.reading)
    return graph


def to_graphml(record: Record) -> str:
    import networkx as nx

    graph = nx.MultiDiGraph()
    graph.add_nodes_from(map(printable, record.nodes))
    for index, (a, b, data) in enumerate(to_networkx(record).edges(data=True)):
        data = {name: printable(value) if isinstance(value, str) else value for name, value in data.items()}
        graph.add_edge(printable(a), printable(b), f"e{index}", **data)  # the key is the unique id
    return "\n".join(nx.generate_graphml(graph, named_key_ids=True)) + "\n"


def to_dot(record: Record) -> str:
    def quoted(text: str) -> str:
        return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = ["node [shape=box, style=rounded]"]
    looks = {cause.name: f', shape=ellipse, style=dashed, color="{legend.HIDDEN_COLOUR}"' for cause in record.hidden}
    lines += [f"{quoted(n)} [label={quoted(n.replace('&', '&amp;'))}{looks.get(n, '')}]" for n in record.nodes]
    for edge in record.edges:
        style = "dotted" if edge.reading == "undecided" else "solid" if edge.kind == "directed" else "dashed"
        attributes = {"kind": edge.kind, "reading": edge.reading, "style": style, "color": legend.COLOURS[edge.reading]}
        if edge.kind == "undirected":
            attributes |= {"dir": "none", "constraint": "false"}
        if edge.reading in ("undecided", "supplied"):
            attributes |= {"label": edge.reading, "fontsize": "10"}
        figures = {"probability": edge.probability, "effect": edge.size}  # Graphviz has a `size` of its own
        attributes |= {name: f"{value:.4g}" for name, value in figures.items() if value is not None}
        if edge.lag:
            attributes |= {"lag": str(edge.lag), "label": f"lag {edge.lag} {attributes.get('label', '')}".strip()}
        written = ", ".join(f"{name}={quoted(value)}" for name, value in attributes.items())
        lines.append(f"{quoted(edge.source)} -> {quoted(edge.target)} [{written}]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def to_dowhy(record: Record) -> "nx.DiGraph":
    """A DAG, with a hidden cause for each connected set of errors.

    A missing undirected edge is a conditional independence, so all errors in a connected set are correlated. One hidden
    cause for each edge would wrongly make the ends of `a -- b -- c` independent.
    """
    import networkx as nx

    record, latent = with_context(record)
    if guesses := [legend.phrase(edge) for edge in record.edges if edge.reading == "undecided"]:
        log.warning("DoWhy has no undecided edge, and will take these guesses as facts: %s.", listed(guesses))
    graph = nx.DiGraph()
    graph.add_nodes_from((name, {"observed": "no" if name in latent else "yes"}) for name in record.nodes)
    graph.add_edges_from((e.source, e.target, {"reading": e.reading}) for e in record.edges if e.kind == "directed")
    links = [edge for edge in record.edges if edge.kind == "undirected"]
    settled = {name for edge in links if edge.reading != "undecided" for name in (edge.source, edge.target)}
    for members in error_sets(links):
        hidden = f"U({', '.join(members)})"
        while hidden in graph:
            hidden += "'"
        graph.add_node(hidden, observed="no")
        for member in members:
            graph.add_edge(hidden, member, reading="dependent errors" if member in settled else "undecided")
    return graph


def to_gml(record: Record) -> str:
    import networkx as nx

    return "\n".join(nx.generate_gml(to_dowhy(record))) + "\n"


def error_sets(links: list[Edge]) -> list[list[str]]:
    import networkx as nx

    return sorted(map(sorted, nx.connected_components(nx.Graph([(link.source, link.target) for link in links]))))
