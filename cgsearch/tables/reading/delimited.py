"""Tables in text, parted by commas, semicolons, tabs, bars or white space, and any other rows of cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cgsearch.errors import UserError
from cgsearch.tables.limits import check_size, too_small
from cgsearch.tables.reading.cells import MAYBE_A_LEVEL, MISSING, Text, holds, to_floats
from cgsearch.tables.reading.layout import TOTAL, Layout, Row, describe_skipped, find_layout, is_footnote, is_remark
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.reading.splitting import FOOT_ROWS, HEAD_ROWS, find_delimiter, split_rows

HEAD_CHARACTERS = 2**21


def read_text(text: str) -> Sheet:
    delimiter = find_delimiter(text[:HEAD_CHARACTERS])
    rows = split_rows(text, delimiter, strict=text.count('"') % 2 == 1)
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
