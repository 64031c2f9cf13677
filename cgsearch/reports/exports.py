"""A result's edges as they are, for networkx and Graphviz. docs/results.md says what each kind of edge becomes."""

from typing import TYPE_CHECKING

from cgsearch.inference.record import Record
from cgsearch.reports import legend
from cgsearch.reports.frames import edge_rows
from cgsearch.wording import printable

if TYPE_CHECKING:
    import networkx as nx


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
