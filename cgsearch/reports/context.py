"""A result with all that moves its columns as nodes, for programs that take a missing edge for an independence."""

from cgsearch.inference.record import Edge, Record
from cgsearch.wording import lag_name


def with_context(record: Record) -> tuple[Record, set[str]]:
    """A graph of one step, without lags, and its nodes that cannot be observed.

    It gains the hidden causes, the regime, and a series' inputs: earlier values, the trend and the seasons. Those
    inputs depend on each other in ways that one step does not show, so they share a hidden cause, the past.
    """
    latent = {cause.name for cause in record.hidden}
    record = record.unfolded()
    taken = set(record.nodes)

    def unused(name: str) -> str:
        return unused(f"{name}'") if name in taken else name

    arrows = [(curve.parent, fit.node) for fit in record.fits for curve in fit.curves if curve.parent not in taken]
    unfitted = [edge for edge in record.edges if edge.lag and not record.curves_of(edge)]
    arrows += [(unused(lag_name(edge.source, edge.lag)), edge.target) for edge in unfitted]
    latent |= {lag_name(name, 1) for name in latent}.intersection(dict(arrows))
    if arrows:
        latent.add(past := unused("the past"))
        arrows += [(past, name) for name in dict(arrows)]
    regime = unused(str(record.settings.get("regime") or "regime"))
    arrows += dict.fromkeys((regime, column) for _, column in record.shifts)
    given = [
        Edge(source=a, target=b, kind="directed", evidence=None, direction_evidence=None, decided=True)
        for a, b in arrows
    ]
    edges = [edge for edge in record.edges if not edge.lag] + given
    return record.model_copy(update={"nodes": [*record.nodes, *dict(arrows)], "edges": edges, "hidden": []}), latent


def error_sets(links: list[Edge]) -> list[list[str]]:
    """The sets of nodes that these edges connect. All the errors in one are correlated."""
    import networkx as nx

    return sorted(map(sorted, nx.connected_components(nx.Graph([(link.source, link.target) for link in links]))))
