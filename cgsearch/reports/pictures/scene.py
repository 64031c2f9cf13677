"""A result's graph as a scene of plain shapes."""

from collections import defaultdict
from typing import get_args

from cgsearch.graphs.structure import Pair, Structure
from cgsearch.inference.record import Edge, Kind, Record
from cgsearch.reports import legend
from cgsearch.reports.focus import WHOLE, Focus, arranged
from cgsearch.reports.pictures import looks
from cgsearch.reports.pictures.layout import lay_out
from cgsearch.reports.pictures.paths import BOX_HEIGHT, clear_spots, layer_heights, trace_edges
from cgsearch.reports.pictures.shapes import FONT, Group, Scene, Text, text_width
from cgsearch.wording import printable

MARGIN = 16
LEAST_WIDTH = 560

Line = tuple[Pair, Edge | None]
"""Two nodes, and the edge that is drawn between them. None is the arrow from an error to its variable."""


def compose(record: Record, magnified: bool = False, focus: Focus = WHOLE) -> Scene:
    """The graph above its key. Magnified, each variable's error is a node, and the undirected edges join those."""
    record = focus.narrow(arranged(record))
    graph = record.graph(record.edges)
    graph = graph.magnify() if magnified else graph
    structure = graph.to_structure(graph.nodes)
    lags = _lags(record)
    special = {failure.node: "misfit" for failure in record.check.failures} if record.check else {}
    special |= {cause.name: "hidden" for cause in record.hidden}
    styles = [special.get(name, "variable") for name in record.nodes] + ["error"] * (len(record.nodes) * magnified)
    own_lags = {source: f" (own lag {text})" for (source, target), text in lags.items() if source == target}
    own_lags |= dict.fromkeys(record.persistent(), " (own lag 1)")
    labels = [printable(name + own_lags.get(name, "")) for name in graph.nodes]
    arrows, links = _lines(record, structure)
    pairs, edges = [pair for pair, _ in arrows + links], [edge for _, edge in arrows + links]
    sized = sum(edge is not None for edge in edges) <= looks.MOST_SIZED
    key = [*looks.key(record, styles, sized), *[(None, str(focus))] * bool(focus)]

    widths = [
        max(text_width(label, FONT) + 22, 44, min(11 * len(parents) + 10, 160))  # room for the arrowheads
        for label, parents in zip(labels, structure.parents, strict=True)
    ]
    layout = lay_out(widths, pairs[: len(arrows)], pairs[len(arrows) :], LEAST_WIDTH)
    captions = (looks.KEY_INDENT + text_width(text, looks.SMALL_FONT) for _, text in key)
    width = max([layout.width, *captions]) + 2 * MARGIN
    paths, heights = trace_edges(layout, pairs, widths), layer_heights(layout)
    centres = [complex(x, heights[layer]) for x, layer in layout.nodes]
    top = min([-BOX_HEIGHT / 2, *(point.imag for path in paths for point in path)])
    shift = complex((width - layout.width) / 2, MARGIN - top)

    paths = [[point + shift for point in path] for path in paths]
    groups = []
    places = {edge: place for place, edge in enumerate(record.edges)}
    spots = clear_spots(paths, [centre + shift for centre in centres], widths)
    for edge, path, spot, pair in zip(edges, paths, spots, pairs, strict=True):
        own = lags.get((edge.source, edge.target), "") if edge and edge.kind == "directed" else ""
        items = looks.edge_items(edge, path, spot, own, sized)
        groups.append(Group(items, _tip(edge), pair, places[edge]) if edge else Group(items, nodes=pair))
    for node, (label, style, centre) in enumerate(zip(labels, styles, centres, strict=True)):
        box = looks.node_box(style, centre + shift, complex(widths[node], BOX_HEIGHT))
        groups.append(Group([box, Text(box.centre, label)], nodes=(node,)))
    y = max((centre.imag for centre in centres), default=0) + shift.imag + BOX_HEIGHT
    for sample, caption in key:
        y += 21
        groups.append(Group(looks.key_items(sample, caption, complex(MARGIN, y))))
    return Scene(complex(width, y + MARGIN), groups)


def _lines(record: Record, structure: Structure) -> tuple[list[Line], list[Line]]:
    """The arrows and the links. One arrow stands for all the lags of a pair, and is the most solid of them."""
    size, number = len(record.nodes), {name: node for node, name in enumerate(record.nodes)}
    drawn: dict[Kind, dict[Pair, Edge | None]] = {kind: {} for kind in get_args(Kind)}
    for edge in record.edges:
        if edge.source != edge.target:
            drawn[edge.kind].setdefault((number[edge.source], number[edge.target]), edge)
    arrows, links = dict.fromkeys(structure.arrows) | drawn["directed"], drawn["undirected"]
    # An error follows its variable `size` places on.
    joined = [((a, b), links.get((a % size, b % size)) or links[b % size, a % size]) for a, b in structure.links]
    return list(arrows.items()), list(joined)


def _lags(record: Record) -> dict[tuple[str, str], str]:
    """For each cause and effect that a lagged arrow joins, the lags of all their arrows."""
    lags = defaultdict[tuple[str, str], list[int]](list)
    for edge in record.edges:
        if edge.kind == "directed":
            lags[edge.source, edge.target].append(edge.lag)
    return {pair: ", ".join(map(str, sorted(own))) for pair, own in lags.items() if any(own)}


def _tip(edge: Edge) -> str:
    figures = (f"{title.lower()} {cell}" for title, [cell] in legend.figures([edge]).items())
    return "; ".join([f"{legend.phrase(edge)}: {legend.claim(edge)}", *figures])
