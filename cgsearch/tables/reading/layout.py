"""Where the table is among the rows of a file: under titles and its header, above totals and notes."""

import re
from collections import Counter
from typing import NamedTuple

from cgsearch.tables.reading.cells import is_missing_number, is_number
from cgsearch.tables.reading.units import UNIT, without_units

Row = list[str]

REMARK = re.compile(r"#(?![\w!/?]+$)|//|%\s|[^\W\d][\w ]*:(\s|$)")
TOTAL = re.compile(r"(?i)(grand )?totals?\b.*|(sum|mean|average|avg|median|min|max|count|sd|std|std?\.? ?dev\.?):?")


class Layout(NamedTuple):
    names: Row
    start: int
    """How many rows come before the data."""
    notices: list[str]


def find_layout(head: list[Row]) -> Layout:
    """The names and the start of the data, from the first rows. Some row must hold something."""
    rows = {number: [cell.strip() for cell in row] for number, row in enumerate(head) if "".join(row).strip()}
    body = list(rows.values())[len(rows) // 2 :]
    written, rows = rows, dict(zip(rows, without_units(list(rows.values()), body), strict=True))
    body = list(rows.values())[len(rows) // 2 :]
    shape = Shape.of([row for row in body if not is_remark(row)] or body)
    first_data = next((number for number, row in rows.items() if shape.is_data(row)), None)
    if first_data is None:
        first_data = _start_of_words(rows, shape)

    def wordy(number: int) -> bool:
        """Whether a row may hold names or units."""
        if number not in rows or any(map(is_number, rows[number])):
            return False
        return number + 1 >= first_data or not _is_title(rows[number], rows.get(number + 1, []), shape)

    def merit(number: int) -> tuple[int, ...]:
        row = rows[number]
        fit = shape.filled(row) - sum(map(bool, row[max(shape.width, max(shape.used) + 1) :]))
        # Among equals, take the first of the last run of rows of words: names come before their units.
        return fit, not is_remark(row), wordy(number), not wordy(number - 1) and wordy(number) and number, -number

    above = [number for number in rows if number < first_data and 2 * shape.filled(rows[number]) >= len(shape.used)]
    header = max(above, key=merit, default=first_data)
    if header == first_data or sum(map(bool, rows[header])) < min(2, len(shape.used) - 1):
        header = first_data
        if not _are_labels(rows[header]):
            return _without_header(written, header, shape)
    return _with_header(rows | {header: written[header]}, header, shape)


class Shape(NamedTuple):
    """What most rows of data look like."""

    width: int
    used: set[int]
    numeric: set[int]

    @classmethod
    def of(cls, rows: list[Row]) -> "Shape":
        rows = rows[: 3 + 20_000 // len(rows[-1])]
        filled = Counter(place for row in rows for place, cell in enumerate(row) if cell)
        numbers = Counter(place for row in rows for place, cell in enumerate(row) if is_number(cell))
        used = {place for place, count in filled.items() if 2 * count > len(rows)} or set(filled)
        [(width, _)] = Counter(map(len, rows)).most_common(1)
        return cls(width, used, {place for place, count in numbers.items() if 2 * count > filled[place]})

    def filled(self, row: Row) -> int:
        return sum(bool(cell) for place, cell in enumerate(row) if place in self.used)

    def is_full(self, row: Row) -> bool:
        return self.filled(row) >= max(len(self.used) - 1, min(2, len(self.used))) and not is_remark(row)

    def measurements(self, row: Row) -> Row:
        return [cell for place, cell in enumerate(row) if place in self.numeric and not is_missing_number(cell)]

    def is_data(self, row: Row) -> bool:
        cells = self.measurements(row)
        wide = 2 * self.filled(row) > len(self.used)
        return bool(cells) and wide and all(map(is_number, cells)) and not (is_remark(row) and 0 in self.numeric)

    def is_units(self, row: Row) -> bool:
        words = self.measurements(row)
        return len(self.numeric) > 1 and bool(words) and not any(map(is_number, row))


def is_remark(row: Row) -> bool:
    """Whether a row starts like `# comment` or `Source: ...`."""
    return bool(REMARK.match(next(filter(None, row), "")))


def is_footnote(row: Row, width: int) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) < width and (is_remark(row) or (len(filled) == 1 and not is_number(filled[0])))


def _start_of_words(rows: dict[int, Row], shape: Shape) -> int:
    """Where data without numbers start: under the first full row, or under the next if that alone repeats no cell."""
    header = next((number for number, row in rows.items() if shape.is_full(row)), min(rows))
    later = {cell for number, row in rows.items() if number > header + 1 for cell in enumerate(row)}
    second, third = (rows.get(header + step, []) for step in (1, 2))
    repeats = sum(row[:1] == third[:1] for row in rows.values()) > 2
    return header + 1 + (repeats and later.isdisjoint(enumerate(second)) and _is_title(rows[header], second, shape))


def _is_title(row: Row, below: Row, shape: Shape) -> bool:
    """Whether two rows of words are a title and names, and not names and their units or descriptions."""
    names = list(filter(None, below))
    if len(set(names)) < len(names) or shape.filled(below) < shape.filled(row) or any(map(is_number, names)):
        return False
    wordier = len(" ".join(row).split()) > len(" ".join(names).split())
    return wordier and 2 * sum(bool(UNIT.fullmatch(name)) for name in names) <= len(names)


def _are_labels(row: Row) -> bool:
    """Whether a row's numbers are a series, such as 0, 1, 2 or 2019, 2020, and so more likely names than data."""
    cells = [cell for cell in row if is_number(cell)]
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    first, *_ = numbers = list(map(int, cells))
    step = numbers[1] - first
    even = step > 0 and numbers == list(range(first, numbers[-1] + 1, step))
    return even and (len(numbers) >= 4 or (step == 1 and (first == 0 or 1900 < first < 2100)))


def _without_header(rows: dict[int, Row], start: int, shape: Shape) -> Layout:
    width = max(shape.width, len(rows[start]))
    notice = "There is no header, so the columns are named 0, 1, ..."
    return Layout(list(map(str, range(width))), start, [*_skipped(rows, range(start), "above the table"), notice])


def _with_header(rows: dict[int, Row], header: int, shape: Shape) -> Layout:
    names = [" ".join(name.splitlines()) for name in rows[header]]
    if names[0] == "#" and len(names) == shape.width + 1:  # as numpy.savetxt writes it
        names = names[1:]
    start = header + 1
    while start in rows and shape.is_units(rows[start]):
        start += 1
    labels = [row[0] for number, row in rows.items() if number >= start]
    unnamed_labels = len(names) == shape.width - 1 == max(shape.used)  # as R writes row names
    if unnamed_labels and len(set(labels)) == len(labels) and all(x.isdecimal() or not is_number(x) for x in labels):
        names = ["", *names]
    above, under = range(header), range(header + 1, start)
    return Layout(names, start, _skipped(rows, above, "above the header") + _skipped(rows, under, "under the header"))


def _skipped(rows: dict[int, Row], numbers: range, where: str) -> list[str]:
    found = [number for number in numbers if number in rows]
    return [describe_skipped(found[0] + 1, found[-1] + 1, where, rows[found[0]])] if found else []


def describe_skipped(first: int, last: int, where: str, row: Row) -> str:
    span = f"row {first:,}" if first == last else f"rows {first:,} to {last:,}"
    return f"Skipped {span} {where}, which start{'s' * (first == last)} with {next(filter(None, row))[:40]!r}."
