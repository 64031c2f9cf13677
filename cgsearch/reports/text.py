"""A result as it is printed in the terminal."""

import textwrap
from collections.abc import Iterator

from cgsearch.inference.record import Record
from cgsearch.reports import legend
from cgsearch.wording import listed, printable

LINE = 100


def to_text(record: Record) -> str:
    return "\n\n".join(_paragraphs(record))


def _paragraphs(record: Record) -> Iterator[str]:
    record = legend.in_brief(record)
    yield legend.headline(record)
    if not record.finished:
        yield legend.UNFINISHED
    if record.hidden:
        yield "\n".join(_wrap(legend.hidden_note(cause)) for cause in record.hidden)
    if record.edges:
        yield _edge_table(record)
        key = [f"{reading}: {meaning}." for reading, meaning in legend.meanings(record.edges).items()]
        yield "\n".join([*key, _wrap(legend.evidence_note(record.edges))])
    if (record.edges or record.hidden) and (alone := legend.unlinked(record)):
        yield _wrap(f"Linked to nothing: {listed(alone)}.")
    if record.faint:
        yield _wrap(legend.faint_note(record))
    yield from map(_wrap, legend.experiment_notes(record))
    if record.bootstrap:
        yield "\n".join(map(_wrap, legend.bootstrap_notes(record, record.bootstrap)))
    yield _wrap(legend.verdict(record.check))


def _edge_table(record: Record) -> str:
    """Sources are set right and targets left, so that the marks line up."""
    sources = [printable(edge.source) for edge in record.edges]
    widest = max(map(legend.width, sources))
    edges = [
        " " * (widest - legend.width(source)) + legend.phrase(edge)
        for source, edge in zip(sources, record.edges, strict=True)
    ]
    columns = [
        _column(" " * max(widest - 1, 0) + "Edge", edges),
        _column("Reading", [edge.reading for edge in record.edges]),
        *[_column("Size", list(map(legend.size, record.edges)), right=True)] * any(edge.size for edge in record.edges),
        _column("Evidence", [legend.amount(edge.evidence) for edge in record.edges], right=True),
        _column("Direction", [legend.amount(edge.direction_evidence) for edge in record.edges], right=True),
    ]
    if record.bootstrap:
        shares = zip(*legend.frequencies(record.bootstrap, record.edges), strict=True)
        for title, column in zip(("Found", "Same way"), shares, strict=True):
            columns.append(_column(title, list(map(legend.percent, column)), right=True))
    return "\n".join("  " + "   ".join(row) for row in zip(*columns, strict=True))


def _column(title: str, cells: list[str], right: bool = False) -> list[str]:
    widest = max(map(legend.width, [title, *cells]))
    gaps = ((cell, " " * (widest - legend.width(cell))) for cell in [title, *cells])
    return [gap + cell if right else cell + gap for cell, gap in gaps]


def _wrap(text: str) -> str:
    return textwrap.fill(text, LINE, break_long_words=False, break_on_hyphens=False)
