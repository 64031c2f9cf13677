"""A result in the forms that other programs read. docs/results.md says what each kind of edge becomes."""

import csv
import logging
import re
from io import StringIO
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from cgsearch.errors import unknown
from cgsearch.inference.record import BareEdge, Edge, Kind, Possibility, Record
from cgsearch.reports import legend
from cgsearch.reports.context import with_context
from cgsearch.reports.notes import frequencies
from cgsearch.wording import counted, listed, printable

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

log = logging.getLogger(__name__)

# A spreadsheet that splits at semicolons or tabs ignores quotes that open in mid-cell, so quoting would not do.
FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@-])|^(?=[\t\r])')


def edge_columns(record: Record) -> list[str]:
    return [*sorted(Edge.model_fields, key="lag".__eq__), *(("found", "same_way") if record.bootstrap else ())]


def edge_rows(record: Record) -> list[dict[str, Any]]:
    rows = [edge.model_dump(exclude={"lag"}) | {"lag": edge.lag} for edge in record.edges]
    if record.bootstrap:
        for row, (found, same_way) in zip(rows, frequencies(record, record.edges), strict=True):
            row.update(found=found, same_way=same_way)
    return rows


def to_frame(record: Record) -> "pd.DataFrame":
    return _frame(edge_rows(record), Edge, edge_columns(record))


def probabilities_frame(record: Record) -> "pd.DataFrame":
    return _frame([each.model_dump() for each in record.probabilities], Possibility, list(Possibility.model_fields))


def _frame(rows: list[dict[str, Any]], entry: type[BareEdge], columns: list[str]) -> "pd.DataFrame":
    """With the same types whether or not there are rows, or figures are missing."""
    import pandas as pd

    kinds = {name: field.annotation for name, field in entry.model_fields.items()}
    words = [name for name, kind in kinds.items() if kind is str or get_origin(kind) is Literal]
    types = {name: kinds[name] if kinds.get(name) in (bool, int) else float for name in columns if name not in words}
    return pd.DataFrame(rows, columns=columns).astype(types)


def to_adjacency(record: Record, kind: Kind, guess: bool) -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    if kind not in get_args(Kind):
        raise unknown("kind of edge", kind, get_args(Kind))
    number = {name: node for node, name in enumerate(record.nodes)}
    matrix = np.zeros((len(number), len(number)), int if guess else float)
    if lagged := sum(edge.lag > 0 for edge in record.edges):
        log.warning("The matrix holds one step of the series, and leaves out %s.", counted(lagged, "lagged arrow"))
    edges = [edge for edge in record.edges if not edge.lag]
    for edge in sorted(edges, key=lambda edge: edge.reading != "undecided"):  # at a bow, what is known wins
        a, b = number[edge.source], number[edge.target]
        if edge.reading == "undecided" and not guess:
            matrix[a, b] = matrix[b, a] = np.nan
        elif edge.kind == kind:
            matrix[a, b], matrix[b, a] = 1, kind == "undirected"
    return pd.DataFrame(matrix, index=record.nodes, columns=record.nodes)


def inert(cell: Any) -> Any:
    """A CSV cell in which no spreadsheet finds a formula, whichever separator it splits at."""
    return FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def to_csv(record: Record) -> str:
    rows = ([*row.values(), edge.reading] for row, edge in zip(edge_rows(record), record.edges, strict=True))
    return _csv([[*edge_columns(record), "reading"], *rows])


def frame_to_csv(frame: "pd.DataFrame") -> str:
    return _csv([list(frame), *frame.to_numpy(object).tolist()])


def _csv(rows: list[list[Any]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()  # without the mark, Excel garbles UTF-8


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
        listed = ", ".join(f"{name}={quoted(value)}" for name, value in attributes.items())
        lines.append(f"{quoted(edge.source)} -> {quoted(edge.target)} [{listed}]")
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
