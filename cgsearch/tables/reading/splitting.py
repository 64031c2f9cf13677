"""Parts text into rows of cells, and finds the delimiter that does so best."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from cgsearch.errors import UserError
from cgsearch.tables.reading.cells import DATE, is_number
from cgsearch.tables.reading.layout import Row
from cgsearch.tables.reading.units import without_units

DELIMITERS = "\t;|,"  # the order breaks ties: a comma may be a decimal mark
HEAD_ROWS = 1_000
FOOT_ROWS = 20


def split_rows(text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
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


def find_delimiter(text: str) -> str:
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
        rows.extend(row for row in islice(split_rows(text, delimiter), HEAD_ROWS) if any(row))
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
