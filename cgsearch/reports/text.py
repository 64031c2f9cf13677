"""A result as it is printed in the terminal."""

import textwrap
from collections.abc import Iterable

from cgsearch.inference.record import Edge, Record
from cgsearch.reports import legend, notes
from cgsearch.reports.focus import WHOLE, Focus, arranged
from cgsearch.reports.summary import extent, own_edges, summary
from cgsearch.wording import printable

LINE = 100


def to_text(record: Record, focus: Focus = WHOLE) -> str:
    focus.check(record)
    edges = list(filter(focus.keeps, own_edges(record) if focus.around is None else arranged(record).edges))
    paragraphs = [
        wrapped(": ".join(filter(None, [record.name, extent(record)])) + "."),
        wrapped(summary(record)),
        _lines(notes.hidden_notes(record)),
        f"Showing {focus}." if focus else "",
        _edge_table(record, edges) if edges else "",
        _lines(f"{term}: {meaning}." for term, meaning in legend.key(edges).items()),
        _lines(notes.side_notes(record)),
        _lines(notes.bootstrap_notes(record, record.bootstrap)) if record.bootstrap else "",
        wrapped(notes.verdict(record)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def wrapped(text: str, indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(LINE, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(printable(text))


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(wrapped(text, "  ") for text in texts)


def _edge_table(record: Record, edges: list[Edge]) -> str:
    """Sources are set right and targets left, so that the marks line up."""
    widths = [legend.width(printable(edge.source)) for edge in edges]
    widest = max(widths)
    phrases = [" " * (widest - own) + legend.phrase(edge) for own, edge in zip(widths, edges, strict=True)]
    columns = [
        _column(" " * max(widest - 1, 0) + "Edge", phrases),
        *(_column(title, cells, right=True) for title, cells in notes.columns(record, edges).items()),
        ["Reading", *map(legend.claim, edges)],
    ]
    return "\n".join("  " + "   ".join(row) for row in zip(*columns, strict=True))


def _column(title: str, cells: list[str], right: bool = False) -> list[str]:
    widest = max(map(legend.width, [title, *cells]))
    gaps = ((cell, " " * (widest - legend.width(cell))) for cell in [title, *cells])
    return [gap + cell if right else cell + gap for cell, gap in gaps]
