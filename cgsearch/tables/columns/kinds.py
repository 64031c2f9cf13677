"""Decides what each column is: a number, a category, or nothing to learn from."""

import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array
from cgsearch.tables.columns.column import CATEGORY, NUMBER, Column, as_categories, too_many_levels
from cgsearch.tables.columns.strays import are_group_labels, are_strays, stray_error
from cgsearch.tables.limits import MOST_LEVELS, MOST_LEVELS_DECLARED
from cgsearch.tables.reading import cells
from cgsearch.tables.reading.cells import Text
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.reading.units import without_shared_unit

MOST_LABELS_FOLDED = 10_000  # more than this were not typed by hand


def read_column(sheet: Sheet, place: int, name: str, declared: str | None) -> Column:
    """Type a column by its cells, unless its type is `declared`. Raises `UserError` for a word among numbers."""
    raw = sheet.cells[place]
    wanted = declared or (CATEGORY if name in sheet.categorical else None)
    if isinstance(raw, np.ndarray):
        return _numbers(name, raw, wanted)
    if wanted == CATEGORY:
        return _categories(name, *_encode(raw), declared, known=True)
    mark = _decimal_mark(sheet, name, raw)
    if (values := cells.plain_numbers(raw, mark)) is not None:
        return _numbers(name, values, declared)

    labels, codes = _encode(raw)
    if cells.are_dates(labels[:200].to_pylist()):
        return _dates(name, labels, codes) if declared else Column(name, "date", np.empty(0))
    numbers = cells.parse_numbers(without_shared_unit(labels), mark)
    others = np.flatnonzero(np.isnan(numbers)).tolist()
    texts = labels.to_pylist() if others else []
    words = {code: texts[code] for code in others if not cells.is_missing_number(texts[code])}
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    if not words and (declared or len(others) < len(labels)):
        return _numbers(name, np.append(numbers, np.nan)[codes], declared)
    if not declared and are_group_labels(words, numbers, counts):
        return Column(name, "identifier", np.empty(0))
    if declared or are_strays(words, numbers, counts):
        strays = np.flatnonzero(np.isin(codes, list(words)))
        raise stray_error(name, words[codes[strays[0]]], sheet.rows[strays[0]], len(strays))
    return _categories(name, labels, codes, declared)


def read_labels(sheet: Sheet, place: int) -> Array:
    """Codes for a column that only names groups of rows, in the order of its labels, and -1 where missing."""
    raw = sheet.cells[place]
    if isinstance(raw, np.ndarray):
        return np.where(np.isnan(raw), -1, np.unique(raw, return_inverse=True)[1])
    labels, codes = _encode(raw)
    if len(labels) == len(codes) > MOST_LABELS_FOLDED:  # no groups, so their order does not matter
        return np.arange(len(codes))
    if len(labels) > MOST_LABELS_FOLDED:
        return np.append(cells.to_floats(pc.rank(labels)).astype(int), -1)[codes]
    keys = np.array(["" if text in cells.MISSING else folded(text) for text in labels.to_pylist()], object)
    return np.append(np.where(keys == "", -1, np.unique(keys, return_inverse=True)[1]), -1)[codes]


def _numbers(name: str, raw: Array, declared: str | None) -> Column:
    finite = np.isfinite(values := np.asarray(raw, float))
    column = Column(name, NUMBER, values if finite.all() else np.where(finite, values, np.nan))
    if not finite.any():
        return replace(column, kind="empty")
    return _checked(as_categories(column)) if declared == CATEGORY else column


def _checked(column: Column) -> Column:
    if len(column.labels) > MOST_LEVELS_DECLARED:
        raise UserError(
            f"The column {column.name!r} has {len(column.labels):,} categories; the limit is {MOST_LEVELS_DECLARED}."
            " Group them, or --exclude the column."
        )
    return column


def _encode(text: Text) -> tuple[Text, Array]:
    """The different cells, trimmed, and for each row its place among them, or -1."""
    encoded = pc.utf8_trim_whitespace(text).dictionary_encode()
    return encoded.dictionary, np.nan_to_num(cells.to_floats(encoded.indices), nan=-1).astype(int)


def _categories(name: str, labels: Text, codes: Array, declared: str | None, known: bool = False) -> Column:
    """If the column is `known` to be a category, `NA` among words is one of them."""
    if not declared and len(labels) > 10 * MOST_LEVELS:
        return Column(name, "text", np.empty(0))
    texts = labels.to_pylist()
    words = [text for text in texts if text not in cells.MISSING and not cells.is_number(text)]
    marks = cells.MISSING - {cells.MAYBE_A_LEVEL} if known and words else cells.MISSING
    keys = [None if text in marks else folded(text) for text in texts]
    uses = np.bincount(codes[codes >= 0], minlength=len(texts))
    spelling = {key: text for _, text, key in sorted(zip(uses, texts, keys, strict=True)) if key is not None}
    level = {key: code for code, key in enumerate(sorted(spelling))}
    values = np.array([*(np.nan if key is None else level[key] for key in keys), np.nan])[codes]
    if not level:
        return Column(name, "empty", values)
    if not declared and too_many_levels(len(level), np.isfinite(values).sum()):
        return Column(name, "text", values)
    merged = sorted(spelling[key] for key, count in Counter(keys).items() if key is not None and count > 1)
    notice = f"In {name!r}, variants of these spellings count as one category: {', '.join(merged)}." if merged else ""
    if cells.MAYBE_A_LEVEL in spelling:
        notice += f" In {name!r}, NA is a category. If it marks a missing cell, add --missing NA."
    elif cells.MAYBE_A_LEVEL in texts and words and all(word.isupper() and len(word) > 1 for word in words):
        notice += f" In {name!r}, NA is a missing cell."
        notice += " If it is a code like the others, declare a category with --types."
    return _checked(Column(name, CATEGORY, values, tuple(spelling[key] for key in level), notice.strip()))


def folded(label: str) -> str:
    """`Male` is `MALE` and `male`, but short codes and mixed case keep their case: `Aa` is not `AA`."""
    label = " ".join(unicodedata.normalize("NFKC", label).split())
    lowered = label.casefold().removesuffix(".")
    plain = label.islower() or label.isupper() or label.istitle() or label == label.capitalize()
    return lowered if lowered == "no" or (plain and len(label) > 2) else label


def _dates(name: str, labels: Text, codes: Array) -> Column:
    """Seconds since 1970. Only ISO dates say for sure which part is the day."""
    texts = ["NaT" if cells.is_missing_number(text) else text.removesuffix("Z") for text in labels.to_pylist()]
    try:
        moments = np.array([*texts, "NaT"], "datetime64[ms]")
    except ValueError as error:
        raise UserError(f"The dates in {name!r} must be like 2024-01-31 to count as numbers. {error}.") from None
    return _numbers(name, ((moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"))[codes], NUMBER)


def _decimal_mark(sheet: Sheet, name: str, text: Text) -> str:
    """What the column shows, or else the other columns, or else the delimiter."""
    shown = cells.decimal_mark(text)
    if shown != "?":
        return shown or "."
    if sheet.decimal_mark:
        return sheet.decimal_mark
    written = "," if cells.holds(text, ",") else "."
    if sheet.delimiter == "," or (written == "." and sheet.delimiter != ";"):
        return "."
    marked = pc.match_substring(text, written)
    if not pc.any(pc.match_substring_regex(text.filter(pc.invert(marked)), "[1-9]")).as_py():
        return written  # the two readings differ only in scale, which changes no graph
    first = int(np.argmax(cells.to_floats(marked) == 1))
    raise UserError(
        f"In the column {name!r}, row {sheet.rows[first]} has {text[first].as_py()!r}, and nothing tells whether"
        f" {written!r} marks decimals or thousands. Save the table without thousands separators, or as a workbook."
    )
