"""Tables in text, parted by commas, semicolons, tabs, bars or white space, and any other rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cgsearch.errors import UserError
from cgsearch.tables.limits import check_size, too_small
from cgsearch.tables.reading.cells import DATE, MAYBE_A_LEVEL, MISSING, Text, holds, is_number, to_floats
from cgsearch.tables.reading.layout import (
    TOTAL,
    Layout,
    Row,
    describe_skipped,
    find_layout,
    is_footnote,
    is_remark,
)
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.reading.units import without_units

DELIMITERS = "\t;|,"  # the order breaks ties: a comma may be a decimal mark
HEAD_CHARACTERS = 2**21
HEAD_ROWS = 1_000
FOOT_ROWS = 20


def read_text(text: str) -> Sheet:
    delimiter = _delimiter(text[:HEAD_CHARACTERS])
    rows = _split(text, delimiter, strict=text.count('"') % 2 == 1)
    head = _head(rows)
    layout = _layout(head)
    check_size(max(text.count("\n"), text.count("\r")) - layout.start, len(layout.names))
    if delimiter != " " and text.count('"') % 2 == 0 and f'{delimiter} "' not in text:
        with suppress(pa.ArrowInvalid):  # rows of unequal length, which Arrow cannot take
            return _sheet(_parse(text, delimiter, len(layout.names), layout.start), layout, delimiter)
    return _sheet(_parse_rows(chain(head, rows), layout), layout, delimiter)


def read_rows(rows: Iterator[Row]) -> Sheet:
    """A worksheet takes the same path as text, so that both give the same table."""
    head = _head(rows)
    layout = _layout(head)
    return _sheet(_parse_rows(chain(head, rows), layout), layout, ",")


def _head(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to get past a long title: fewer if they are wide."""
    head = list(islice(rows, HEAD_ROWS // 10))
    return head + list(islice(rows, HEAD_ROWS if sum(map(len, head)) < 10 * HEAD_ROWS else 0))


def _layout(head: list[Row]) -> Layout:
    if not any(cell.strip() for row in head for cell in row):
        raise too_small(0, 0, "It is empty.")
    check_size(len(head), max(map(len, head)))
    return find_layout(head)


def _split(text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
    lines: Iterable[str] = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text))
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    count = 0
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            count += 1
            yield row
    except csv.Error as error:
        raise UserError(f"Cannot read row {count + 1:,}: {error}. Is a quotation mark not closed?") from None


def _delimiter(text: str) -> str:
    """The one that parts the rows most evenly.

    `csv.Sniffer`, CleverCSV and DuckDB all misread tables that mix spaces with tabs or with decimal commas.
    """
    trials = {delimiter: _trial(text, delimiter) for delimiter in DELIMITERS}
    best = max(trials, key=lambda delimiter: trials[delimiter].evenness)
    # Spaces also occur within cells, so they win only by turning more of the cells into values.
    spaces, other = _trial(text, " "), trials[best]
    wins = spaces.evenness >= other.evenness and (spaces.values > other.values or not other.evenness)
    return " " if wins else best


class Trial(NamedTuple):
    evenness: float
    """The share of rows that have the most common number of cells, if that is over one."""
    values: float
    """The share of a typical row's cells that are dates or numbers, with or without a unit."""


def _trial(text: str, delimiter: str) -> Trial:
    rows: list[Row] = []
    with suppress(UserError):
        rows.extend(row for row in islice(_split(text, delimiter), HEAD_ROWS) if any(row))
    body = rows[len(rows) // 2 :]  # past any title
    widths = Counter(len(row) for row in body if len(row) > 1)
    if 2 * widths.total() <= len(body):
        return Trial(0, 0)
    last = [[cell.strip() for cell in row[:100]] for row in rows[-FOOT_ROWS:]]
    values = [np.mean([is_number(x) or bool(DATE.fullmatch(x)) for x in row]) for row in without_units(last, last)]
    [(width, _)] = widths.most_common(1)
    table = [row for row in rows if len(row) == width or not row[0].startswith("#")]
    evenness = sum(len(row) == width for row in table) / len(table)
    return Trial(evenness, float(np.median(values)))


def _parse(text: str, delimiter: str, width: int, skip: int = 0) -> pa.Table:
    names = list(map(str, range(width)))
    return pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        pyarrow.csv.ReadOptions(column_names=names, skip_rows_after_names=skip, block_size=2**24),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values='"' in text, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=list(MISSING - {MAYBE_A_LEVEL}),
            strings_can_be_null=True,
        ),
    )


def _parse_rows(rows: Iterable[Row], layout: Layout) -> pa.Table:
    """Write the rows again at the header's width, for Arrow. Cells that a short row lacks are missing."""
    width, text = len(layout.names), io.StringIO()
    writer = csv.writer(text)
    for number, row in islice(enumerate(rows, 1), layout.start, None):
        if len(row) != width:
            if row and row[0].startswith(("#", "//")) and is_remark(row):
                row = []
            elif "".join(row[width:]).strip():
                raise UserError(
                    f"Row {number:,} has {len(row)} cells, but the header has {width}."
                    " Name every column, and put quotes around a cell that holds the delimiter."
                )
            row = (row + [""] * width)[:width]
        writer.writerow(row)
    return _parse(text.getvalue() or "\n", ",", width)


def _sheet(table: pa.Table, layout: Layout, delimiter: str) -> Sheet:
    """The rows that hold data: none that is blank, and no totals or notes at the foot."""
    columns = [column.combine_chunks() for column in table.columns]
    filled = _is_filled(columns[0])
    for column in columns[1:]:
        filled = pc.or_(filled, _is_filled(column))
    rows = np.flatnonzero(to_floats(filled)) + layout.start + 1
    if len(rows) < len(filled):
        columns = [column.filter(filled) for column in columns]
    notices = list(layout.notices)
    if foot := _foot(columns):
        notices.append(describe_skipped(int(rows[-len(foot)]), int(rows[-1]), "below the table", foot[0]))
    end = len(rows) - len(foot)
    return Sheet(layout.names, [column[:end] for column in columns], rows[:end], delimiter=delimiter, notices=notices)


def _is_filled(column: Text) -> Any:
    """A row of nothing but `NA` is how R writes a blank one."""
    if not holds(column, MAYBE_A_LEVEL):
        return column.is_valid()
    return pc.and_kleene(column.is_valid(), pc.invert(pc.match_like(column, MAYBE_A_LEVEL)))


def _foot(columns: list[Text]) -> list[Row]:
    tails = ([(cell or "").strip() for cell in column[-FOOT_ROWS:].to_pylist()] for column in columns)
    width = sum(2 * column.null_count < len(column) for column in columns)
    foot: list[Row] = []
    for row in reversed([list(row) for row in zip(*tails, strict=True)]):
        place, label = next(((place, cell) for place, cell in enumerate(row) if cell), (0, ""))
        is_total = TOTAL.fullmatch(label) and pc.sum(pc.match_substring(columns[place], label)).as_py() == 1
        if label and not (is_total or is_footnote(row, width)):
            break
        foot.insert(0, row if label else [" "])
    return foot
