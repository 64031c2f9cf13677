"""A picture of a graph as plain shapes, which the SVG and PNG writers share. Units are pixels, and y runs down."""

from collections import defaultdict
from math import log10
from typing import Literal, NamedTuple, get_args

from cgsearch.inference.record import Edge, Kind, Reading, Record
from cgsearch.reports import legend
from cgsearch.reports.layout import lay_out
from cgsearch.reports.paths import BOX_HEIGHT, Path, Point, clear_spots, layer_heights, line, trace_edges
from cgsearch.wording import printable

FONT = 14
SMALL_FONT = 12
MARGIN = 16
LEAST_WIDTH = 560
BADGE = 15
EMS = {"ijl'|": 0.23, "ftI .,:;![]/\\": 0.28, "r()-": 0.33, "cksvxyzJ": 0.5, "w&": 0.7, "mMW@%": 0.87}

INK, PAPER = "#1f2933", "#ffffff"
NODE_COLOURS = {  # fill and outline
    "variable": ("#f1f5f9", "#52606d"),
    "misfit": ("#fff1c2", "#a87b00"),
    "error": (PAPER, "#9aa5b1"),
}


class Shape(NamedTuple):
    """A `Path` or, if filled, a polygon."""

    points: list[Point]
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    fill: str | None = None


class Box(NamedTuple):
    centre: Point
    size: Point
    radius: float
    fill: str
    colour: str


class Text(NamedTuple):
    at: Point
    text: str
    size: float = FONT
    anchor: Literal["start", "middle"] = "middle"


Item = Shape | Box | Text


class Group(NamedTuple):
    """What is drawn for one node, edge or line of the key."""

    items: list[Item]
    tip: str = ""
    nodes: tuple[int, ...] = ()


class Scene(NamedTuple):
    size: Point
    groups: list[Group]


def compose(record: Record, magnified: bool = False) -> Scene:
    """The graph above its key. Magnified, each variable's error is a node, and the undirected edges join those."""
    record, hidden = record.unfolded(), {cause.name for cause in record.hidden}
    graph = record.graph(record.edges)
    graph = graph.magnify() if magnified else graph
    structure, size = graph.to_structure(graph.nodes), len(record.nodes)
    arrows, links, lags = structure.arrows, structure.links, _lags(record)
    misfits = {failure.node for failure in record.check.failures} if record.check else set()
    styles = ["error" if name in hidden else "misfit" if name in misfits else "variable" for name in record.nodes]
    styles += ["error"] * (size * magnified)
    labels = [printable(f"{name} ({lags[name, name]})" if (name, name) in lags else name) for name in graph.nodes]
    known = {(edge.kind, frozenset((edge.source, edge.target))): edge for edge in record.edges if not edge.lag}
    edges = [
        known.get((kind, frozenset(record.nodes[node % size] for node in pair)))  # an error follows `size` places on
        for kind, pairs in zip(get_args(Kind), (arrows, links), strict=True)
        for pair in pairs
    ]
    # One arrow stands for all the lags of a pair, and is drawn as the most solid of them.
    solid = {(edge.source, edge.target): edge for edge in reversed(record.edges) if edge.kind == "directed"}
    for (a, b), edge in solid.items():
        if a != b and (a, b) in lags:
            if (pair := (record.nodes.index(a), record.nodes.index(b))) in arrows:
                edges[arrows.index(pair)] = edge
            else:
                arrows, edges = [pair, *arrows], [edge, *edges]

    widths = [
        max(text_width(label, FONT) + 22, 44, min(11 * len(parents) + 10, 160))  # room for the arrowheads
        for label, parents in zip(labels, structure.parents, strict=True)
    ]
    layout = lay_out(widths, arrows, links, LEAST_WIDTH)
    key = _key(record, bool(misfits), magnified)
    width = max([layout.width, *(KEY_INDENT + text_width(text, SMALL_FONT) for _, text in key)]) + 2 * MARGIN
    paths = trace_edges(layout, arrows + links, widths)
    heights = layer_heights(layout)
    centres = [complex(x, heights[layer]) for x, layer in layout.nodes]
    top = min([-BOX_HEIGHT / 2, *(point.imag for path in paths for point in path)])
    shift = complex((width - layout.width) / 2, MARGIN - top)

    paths = [[point + shift for point in path] for path in paths]
    groups = [
        Group(_edge(edge, path, spot, lags), _tip(edge) if edge else "", pair)
        for edge, path, spot, pair in zip(edges, paths, clear_spots(paths), arrows + links, strict=True)
    ]
    for node, (label, style, centre) in enumerate(zip(labels, styles, centres, strict=True)):
        box = _box(style, centre + shift, complex(widths[node], BOX_HEIGHT))
        groups.append(Group([box, Text(box.centre, label)], nodes=(node,)))
    y = max((centre.imag for centre in centres), default=0) + shift.imag + BOX_HEIGHT
    for sample, text in key:
        y += 21
        groups.append(Group([*_sample(sample, complex(MARGIN, y)), _caption(text, y)]))
    return Scene(complex(width, y + MARGIN), groups)


def text_width(text: str, size: float) -> float:
    """The room that a text gets, which is about its width in Arial. The writers fit it to this in any other font."""

    def em(letter: str) -> float:
        if legend.width(letter) != 1:
            return min(legend.width(letter), 1)
        return next((ems for letters, ems in EMS.items() if letter in letters), 0.7 if letter.isupper() else 0.56)

    return size * sum(map(em, text))


def _lags(record: Record) -> dict[tuple[str, str], str]:
    """For each cause and effect that a lagged arrow joins, the lags of all their arrows."""
    lags = defaultdict[tuple[str, str], list[int]](list)
    for edge in record.edges:
        if edge.kind == "directed":
            lags[edge.source, edge.target].append(edge.lag)
    return {pair: ", ".join(map(str, sorted(own))) for pair, own in lags.items() if any(own)}


def _edge(edge: Edge | None, path: Path, spot: Point, lags: dict[tuple[str, str], str]) -> list[Item]:
    """An edge of the result or, for None, the arrow from an error to its variable."""
    if edge is None:
        return _arrow(path, NODE_COLOURS["error"][1], 1.0, (), hollow=False)
    colour, undecided = legend.COLOURS[edge.reading], edge.reading == "undecided"
    width = 0.7 + 0.95 * log10(min(max(edge.evidence or 0, 5), 2000) / 2.5)
    dashes = (2.0, 3.0) if undecided else (7.0, 4.0) if edge.kind == "undirected" else ()
    items: list[Item] = [Shape(path, colour, width, dashes)]
    if edge.kind == "directed":
        items = _arrow(path, colour, width, dashes, hollow=undecided)
    lag = lags.get((edge.source, edge.target), "") * (edge.kind == "directed") + "?" * undecided
    if badge := f"{lag} {legend.size(edge) * (edge.size is not None)}".strip():
        size = complex(max(BADGE, text_width(badge, SMALL_FONT - 1) + 8), BADGE)
        items += [Box(spot, size, BADGE / 2, PAPER, colour), Text(spot, badge, SMALL_FONT - 1)]
    return items


def _arrow(path: Path, colour: str, width: float, dashes: tuple[float, ...], hollow: bool) -> list[Item]:
    tip = path[-1]
    back = (path[-2] - tip) / abs(path[-2] - tip) * (7 + width)
    shaft = [*path[:-2], path[-2] + back / 2, tip + back]
    head = [tip + back * 0.1, tip + back * (1.1 + 0.42j), tip + back * (1.1 - 0.42j)]
    return [Shape(shaft, colour, width, dashes), Shape(head, colour, 1.2, fill=PAPER if hollow else colour)]


def _tip(edge: Edge) -> str:
    evidence, direction = map(legend.amount, (edge.evidence, edge.direction_evidence))
    return (
        f"{legend.phrase(edge)}: {edge.reading}; size {legend.size(edge)}, evidence {evidence}, direction {direction}"
    )


def _box(style: str, centre: Point, size: Point) -> Box:
    return Box(centre, size, size.imag / 2 if style == "error" else 5, *NODE_COLOURS[style])


KEY_INDENT = 62
CAPTIONS: dict[Reading, str] = {
    "cause": "cause (thicker: more evidence)",
    "dependent errors": "dependent errors, such as a hidden common cause",
    "undecided": "undecided: linked, but the data do not say how",
    "supplied": "supplied by your knowledge",
}


def _key(record: Record, misfits: bool, magnified: bool) -> list[tuple[Edge | str | None, str]]:
    """What the picture shows, each with a caption: an edge, a style of node, or nothing."""
    examples = {
        edge.reading: edge.model_copy(update={"evidence": 30.0, "size": None}) for edge in reversed(record.edges)
    }
    key: list[tuple[Edge | str | None, str]] = [(examples[r], text) for r, text in CAPTIONS.items() if r in examples]
    if any(edge.size is not None for edge in record.edges):
        key.append((None, "signed numbers: sizes in standard deviations, or correlations; ~ is not monotone"))
    if any(edge.lag for edge in record.edges):
        key.append((None, "whole numbers: an arrow's lags in steps; in brackets, those of a variable's own past"))
    if magnified:
        key.append(("error", "error: whatever else moves a variable"))
    if misfits:
        key.append(("misfit", "the model does not fit here"))
    if not record.finished:
        key.append((None, "unfinished: the best graph so far"))
    return key


def _sample(sample: Edge | str | None, left: Point) -> list[Item]:
    length = KEY_INDENT - 10
    if isinstance(sample, Edge):
        return _edge(sample, line(left, left + length), left + length / 2, {})
    return [_box(sample, left + length / 2, complex(30, 14))] if sample else []


def _caption(text: str, y: float) -> Text:
    return Text(complex(MARGIN + KEY_INDENT, y), text, SMALL_FONT, "start")
