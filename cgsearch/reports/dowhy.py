"""A result as a DAG for DoWhy, which has neither undirected nor undecided edges."""

import logging
from typing import TYPE_CHECKING

from cgsearch.inference.record import Record
from cgsearch.reports import legend
from cgsearch.reports.context import error_sets, with_context
from cgsearch.wording import listed

if TYPE_CHECKING:
    import networkx as nx

log = logging.getLogger(__name__)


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
