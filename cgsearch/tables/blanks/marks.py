"""Cells that hold something and yet are missing: the user's own marks, and codes such as -999."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cgsearch.support.arrays import Array
from cgsearch.tables.columns.column import NUMBER, Column
from cgsearch.tables.limits import FEW_LEVELS
from cgsearch.tables.reading.cells import Text, decimal_mark, parse_number, parse_numbers
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.wording import counted, listed

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3, 0.1, 0.01)]  # 99, 98, 97, 99.9, 99.99
_RUNS = [int(digit * digits) for digit in "678" for digits in range(2, 7)]  # 77, 888
CODES = np.array([-9, -8, -7, -9.99, *(sign * code for code in _NINES + _RUNS for sign in (1, -1))]).round(2)
RARE_ZEROS = 0.01


def without_marks(sheet: Sheet, marks: Sequence[str], spared: str | None) -> Sheet:
    """The sheet with these cells emptied, but for one column. A number matches however it is written."""
    numbers = [parse_number(mark.strip(), ".") for mark in marks]

    def emptied(cells: Array | Text) -> Array | Text:
        if isinstance(cells, np.ndarray):
            marked = np.isin(cells, np.array(numbers, cells.dtype if cells.dtype.kind == "f" else float))
            return np.where(marked, np.nan, cells)
        cells = pc.utf8_trim_whitespace(cells)
        labels = cells.drop_null().unique()
        values = parse_numbers(labels, "," if decimal_mark(labels) == "," else ".")
        spellings = [*map(str.strip, marks), *labels.filter(np.isin(values, numbers)).to_pylist()]
        return pc.if_else(pc.is_in(cells, pa.array(spellings, pa.string())), None, cells)

    columns = zip(sheet.names, sheet.cells, strict=True)
    return replace(sheet, cells=[emptied(cells) if marks and name != spared else cells for name, cells in columns])


def without_codes(column: Column) -> Column:
    """The column with its codes for a missing value emptied, or else with a notice of zeros that may be such."""
    if column.kind != NUMBER:
        return column
    name, values = column.name, column.values
    if codes := _codes(values):
        coded = np.isin(values, codes)
        notice = (
            f"In {name!r}, read {listed([f'{code:.11g}' for code in codes])} as missing"
            f" ({counted(int(coded.sum()), 'cell')}). To keep such values, make it a number with --types."
        )
        return replace(column, values=np.where(coded, np.nan, values), notice=notice)
    if zeros := _stray_zeros(values):
        notice = f"{name!r} has {zeros:,} zeros, far below its other values. If they mean 'not measured', empty them."
        notice += " No edge at it is decided, unless --types makes it a number."
        return replace(column, notice=notice, doubt=f"the zeros of {name} may mean 'not measured'")
    return column


def _codes(values: Array) -> list[float]:
    """The usual codes that stand far outside the other values, if any cells repeat one."""
    if not _look_coded(np.array([np.nanmin(values), np.nanmax(values)])).any():
        return []
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    coded = _look_coded(levels)
    rest = levels[~coded]
    if len(rest) < 2 or (rest.round(2) % 10 >= 9).all():  # 99 is a price like 19 and 29
        return []
    distance = np.maximum(rest[0] - levels, levels - rest[-1])
    far = (distance > np.maximum(np.ptp(rest), abs(levels) / 2)) | ((levels <= -99) & (rest[0] >= 0))
    return levels[coded & far].tolist() if counts[coded & far].max(initial=0) > 1 else []


def _look_coded(values: Array) -> Array:
    return np.isin(values.clip(-1e12, 1e12).round(2), CODES)  # single precision cannot hold -999.9


def _stray_zeros(values: Array) -> int:
    """How many zeros there are, if the other values are positive and thin out well before they reach zero."""
    if np.nanmin(values) != 0 or (zeros := np.count_nonzero(values == 0)) < max(3, RARE_ZEROS * len(values)):
        return 0
    levels = np.unique(positive := values[values > 0])
    if len(levels) <= FEW_LEVELS:
        return 0
    low, quartile = np.quantile(positive, [0.05, 0.25])
    return int(zeros) if low > quartile - low and levels[0] > 2 * np.median(np.diff(levels)) else 0
