"""A column whose type is known."""

from dataclasses import dataclass, replace

import numpy as np

from cgsearch.support.arrays import Array, merge_near_ties
from cgsearch.tables.limits import MOST_LEVELS

NUMBER = "number"
CATEGORY = "category"
CONSTANT = "constant"
TYPES = (NUMBER, CATEGORY)
FLOAT_NOISE = 1e-15  # shares that add up to 1 do so only to this precision
WIDEST_EXPONENT = 100  # of 2: squares and fourth powers of larger or smaller numbers leave the range of floats


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str
    """A type, or the reason why the column is left out."""
    values: Array
    """NaN where missing. Categories are positions in `labels`."""
    labels: tuple[str, ...] = ()
    notice: str = ""
    exponent: int = 0
    """The power of two by which the values were divided, to fit the range of floats."""
    doubt: str = ""
    """Why no edge at it can be decided, if there is such a reason."""


def as_categories(column: Column) -> Column:
    """A column of numbers, with a category for each value."""
    known = ~np.isnan(column.values)
    levels, codes = np.unique(column.values[known], return_inverse=True)
    values = np.full(len(known), np.nan)
    values[known] = codes
    labels = tuple(repr(level).removesuffix(".0") for level in (levels + 0.0).tolist())
    return replace(column, kind=CATEGORY, values=values, labels=labels)


def count_up_to_three(values: Array) -> int:
    """How many different values there are, apart from NaN. Three stands for more too."""
    if len(values) > 64 and count_up_to_three(values[:64]) == 3:
        return 3
    return min(3, len(np.unique(values[~np.isnan(values)])))


def too_many_levels(levels: int, rows: int) -> bool:
    return levels > min(MOST_LEVELS, max(2, rows / 2))


def settle(column: Column, complete: Array, declared: str | None) -> Column:
    """The column on the rows that are kept, where fewer of its values may be left."""
    values = column.values if complete.all() else column.values[complete]
    values = values if column.kind == CATEGORY else merge_near_ties(values)
    count = count_up_to_three(values)
    if count < 2 or np.nanmin(values) >= (top := np.nanmax(values)) - FLOAT_NOISE * abs(top):
        return replace(column, kind=CONSTANT, values=values if count else column.values)
    if column.kind == CATEGORY:
        present, codes = np.unique(values, return_inverse=True)
        labels = tuple(column.labels[int(code)] for code in present[~np.isnan(present)])
        return replace(column, values=np.where(np.isnan(values), np.nan, codes), labels=labels)
    if count == 2 and declared != NUMBER:
        return as_categories(replace(column, values=values))
    if abs(np.frexp(np.nanmax(abs(values)))[1]) <= WIDEST_EXPONENT:
        return replace(column, values=values)
    # The typical size sets the scale, and one wild cell must not push the others out of range.
    fractions, exponents = np.frexp(values)
    typical = int(np.median(exponents[abs(values) > 0]))
    shift = typical if abs(typical) > WIDEST_EXPONENT // 2 else 0
    return replace(column, values=np.ldexp(fractions, np.minimum(exponents - shift, WIDEST_EXPONENT)), exponent=shift)


def only_value(column: Column) -> float | str:
    """Of a constant column."""
    value = float(np.fmax.reduce(column.values))
    return column.labels[int(value)] if column.labels else value
