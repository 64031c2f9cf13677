"""How each kind of node and edge is drawn, and the key that says so."""

from collections.abc import Collection, Iterator
from math import sqrt

from cgsearch.inference.record import Edge, Reading, Record
from cgsearch.reports import legend
from cgsearch.reports.pictures.paths import Path, Point, line
from cgsearch.reports.pictures.shapes import PAPER, Box, Item, Shape, Text, text_width

SMALL_FONT = 12
BADGE = 15
KEY_INDENT = 62
MOST_SIZED = 30  # among more edges, their sizes would hide the lines

NODES: dict[str, tuple[str, str, tuple[float, ...]]] = {  # fill, outline and its dashes
    "variable": ("#f1f5f9", "#52606d", ()),
    "misfit": ("#fff1c2", "#a87b00", ()),
    "hidden": ("#f6effc", legend.HIDDEN_COLOUR, (4.0, 2.5)),
    "error": (PAPER, "#9aa5b1", ()),
}
NODE_CAPTIONS = {
    "hidden": "hidden cause: inferred, and not in the table",
    "error": "error: whatever else moves a variable",
    "misfit": "the model does not fit here",
}
EDGE_CAPTIONS: dict[Reading, str] = {
    "cause": "cause",
    "dependent errors": "dependent errors, such as a hidden common cause",
    "undecided": "undecided: linked, but the data do not say how",
    "supplied": "supplied by your knowledge",
}

Sample = Edge | str | None
"""What a line of the key shows: an edge, a style of node, or nothing."""


def node_box(style: str, centre: Point, size: Point) -> Box:
    return Box(centre, size, size.imag / 2 if style in ("error", "hidden") else 5, *NODES[style])


def edge_items(edge: Edge | None, path: Path, spot: Point, lags: str = "", sized: bool = False) -> list[Item]:
    """An edge of the result or, for None, the arrow from an error to its variable. Its badge stands at the spot."""
    if edge is None:
        return _arrow(path, NODES["error"][1], 1.0, (), hollow=False)
    colour, undecided = legend.COLOURS[edge.reading], edge.reading == "undecided"
    strength = sqrt(max(edge.evidence or 0, 0) / 1000) if edge.size is None else abs(edge.size)
    width = 1.0 + 2.2 * min(strength, 1)
    dashes = (2.0, 3.0) if undecided else (7.0, 4.0) if edge.kind == "undirected" else ()
    items: list[Item] = [Shape(path, colour, width, dashes)]
    if edge.kind == "directed":
        items = _arrow(path, colour, width, dashes, hollow=undecided)
    if badge := " ".join(filter(None, ["?" * undecided, legend.size(edge) * sized, lags and f"lag {lags}"])):
        size = complex(max(BADGE, text_width(badge, SMALL_FONT - 1) + 8), BADGE)
        items += [Box(spot, size, BADGE / 2, PAPER, colour), Text(spot, badge, SMALL_FONT - 1)]
    return items


def key(record: Record, styles: Collection[str], sized: bool) -> Iterator[tuple[Sample, str]]:
    """What the picture shows, each with a caption."""
    examples = {edge.reading: edge.model_copy(update={"size": 0.3}) for edge in reversed(record.edges)}
    yield from ((examples[reading], text) for reading, text in EDGE_CAPTIONS.items() if reading in examples)
    yield from ((style, text) for style, text in NODE_CAPTIONS.items() if style in styles)
    if any(edge.size is not None for edge in record.edges):
        yield None, f"{'number and ' * sized}thickness: size in standard deviations, or correlation"
        if sized and not all(edge.monotone for edge in record.edges):
            yield None, "no sign: an effect that is not monotone"
    elif any(edge.evidence for edge in record.edges):
        yield None, "thickness: evidence"
    if any(edge.lag for edge in record.edges):
        yield None, "lag: the steps that an effect takes"
    if not record.finished:
        yield None, "unfinished: the best graph so far"


def key_items(sample: Sample, caption: str, left: Point) -> list[Item]:
    length, text = KEY_INDENT - 10, Text(left + KEY_INDENT, caption, SMALL_FONT, "start")
    if isinstance(sample, Edge):
        return [*edge_items(sample, line(left, left + length), left + length / 2), text]
    return [node_box(sample, left + length / 2, complex(30, 14)), text] if sample else [text]


def _arrow(path: Path, colour: str, width: float, dashes: tuple[float, ...], hollow: bool) -> list[Item]:
    tip = path[-1]
    back = (path[-2] - tip) / abs(path[-2] - tip) * (7 + width)
    shaft = [*path[:-2], path[-2] + back / 2, tip + back]
    head = [tip + back * 0.1, tip + back * (1.1 + 0.42j), tip + back * (1.1 - 0.42j)]
    return [Shape(shaft, colour, width, dashes), Shape(head, colour, 1.2, fill=PAPER if hollow else colour)]
