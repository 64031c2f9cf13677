"""Finds columns that only label the rows. Their order is no evidence: a file may be sorted by anything."""

import re
from dataclasses import replace

import numpy as np

from cgsearch.support.arrays import Array, standardise
from cgsearch.tables.columns.column import NUMBER, TYPES, Column, as_categories, too_many_levels
from cgsearch.tables.limits import FEW_LEVELS

KEY_WORDS = {"id", "uid", "pid", "uuid"}
"""Text or whole numbers under a name that ends or starts with one of these are labels, even where they repeat."""
PERSON_WORDS = {"participant", "patient", "respondent", "subject"}
"""Likewise, as the whole name."""
SERIAL_WORDS = {"index", "idx", "key", "no", "nr", "num", "number", "row", "rownames", "counter", "serial", "code"}
UNIT_WORDS = {"#", "case", "obs", "observation", "record", "sample"}
CLOCK_WORDS = {"date", "datetime", "day", "time", "at", "ts", "epoch", "unix"}

FEWEST_COUNTED = 30  # rows, for 1, 2, 3, ... to be a row number under any name
FEWEST_COUNTED_FROM_ANYWHERE = 500


def set_aside_labels(columns: list[Column], keep: set[str]) -> list[Column]:
    """Give each column of row labels the kind "identifier" or "date", unless it is in `keep`."""
    judged = [column if column.name in keep else judged_by_name(column) for column in columns]
    usable = [column for column in judged if column.kind in TYPES]
    counters = [c for c in usable if c.kind == NUMBER and c.name not in keep and _counts_rows(c.values)]
    if 2 * len(counters) >= len(usable):  # a table of ranks, or one input that was set to 1, 2, 3, ...
        return judged
    others = [column for column in usable if column not in counters]
    return [_by_effect(column, others) if column in counters else column for column in judged]


def _by_effect(counter: Column, others: list[Column]) -> Column:
    """1, 2, 3, ... may be a row number, or a day or a dose. It goes only if no other column drifts along it."""
    order = counter.values.argsort()
    for other in others:
        values = other.values[order]
        ranks = standardise(np.unique(values[~np.isnan(values)], return_inverse=True)[1])
        trend, smoothness = ranks @ standardise(np.arange(len(ranks))), ranks[1:] @ ranks[:-1]
        if max(abs(trend), smoothness) > 3 * np.sqrt(len(ranks)):
            notice = f"Kept {counter.name!r}, as {other.name!r} changes with it. If it only numbers rows, exclude it."
            return replace(counter, notice=notice)
    return replace(counter, kind="identifier")


def is_key_name(name: str) -> bool:
    words = name_words(name)
    return bool(KEY_WORDS & {words[0], words[-1]}) or (len(words) == 1 and words[0] in PERSON_WORDS)


def is_serial_name(name: str) -> bool:
    words = name_words(name)
    return words[-1] in SERIAL_WORDS or (len(words) == 1 and words[0] in UNIT_WORDS)


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)] or [name]


def judged_by_name(column: Column) -> Column:
    words, keyed, serial = name_words(column.name), is_key_name(column.name), is_serial_name(column.name)
    if column.kind != NUMBER:
        numbered = all(re.search(r"\d", label) for label in column.labels)  # a `subject` may be maths or history
        many = column.kind == "text" or (numbered and len(column.labels) > FEW_LEVELS)
        return replace(column, kind="identifier") if keyed and many else column
    if not (keyed or serial or "timestamp" in words or words[-1] in CLOCK_WORDS):
        return column
    values = column.values[~np.isnan(column.values)]
    levels = np.unique(values)
    if len(levels) > 2 and _is_clock(words, levels):
        return replace(column, kind="date")
    if (levels % 1).any():
        return column
    if keyed:
        many = len(levels) > FEW_LEVELS or too_many_levels(len(levels), len(values))
        return replace(column, kind="identifier") if many else as_categories(column)
    # Real amounts, such as a price index or a cell number, may all differ too, but seldom fill their range so tightly.
    if serial and len(levels) == len(values) and (np.ptp(levels) < 2 * len(levels) or len(words) == 1):
        return replace(column, kind="identifier")
    return column


def _is_clock(words: list[str], levels: Array) -> bool:
    """A timestamp by name, or a date or time whose values are Excel's days, YYYYMMDD, or Unix time."""
    if words[-1] not in CLOCK_WORDS or "timestamp" in words:
        return "timestamp" in words
    spans = [(1e9 * unit, 2.2e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]
    if (words[-1].startswith("date") and "to" not in words) or words == ["day"]:
        spans += [(15_000, 60_000), (1900_00_00, 2100_00_00)]
    return any(low < levels[0] and levels[-1] < high for low, high in spans)


def _counts_rows(values: Array) -> bool:
    """Whether the values are consecutive whole numbers, each once, in any order."""
    first = values.min()
    fewest = FEWEST_COUNTED if first in (0, 1) else FEWEST_COUNTED_FROM_ANYWHERE
    if len(values) < fewest or first % 1 or values.max() - first != len(values) - 1:
        return False
    return np.array_equal(np.sort(values), first + np.arange(len(values)))
