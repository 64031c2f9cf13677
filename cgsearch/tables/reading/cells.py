"""What a cell of text means: a number as people write it, a date, or a missing value."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import nan
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cgsearch.support.arrays import Array

Text = Any
"""An Arrow array of strings."""

EXCEL_ERRORS = (
    *("#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"),
    *("#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#PYTHON!", "#GETTING_DATA"),
)
NULLS = ("NaN", "nan", "NAN", "-nan", "NaT", "<NA>", "NULL", "null", "Null", r"\N")
MISSING = frozenset({"", "NA", "N/A", "n/a", "na", "*", "?", *NULLS, *EXCEL_ERRORS})
MAYBE_A_LEVEL = "NA"  # North America, Namibia or sodium, in a column that is known to be a category
NOT_A_NUMBER = frozenset({".", "..", "...", "-", "--", "–", "—", "none", "missing", "n.a.", "n/a", "na", "null", "nan"})
"""Missing among numbers, in any case, but possible categories."""

_PLAIN = r"^(?P<number>-?\d+(?:{mark}\d+)?(?:[eE][-+]?\d+)?)$"
_CURRENCY = r"(?:(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF)\s*)?"
_NUMBER = {
    mark: re.compile(
        rf"(?P<open>\()?(?P<sign>[-+−–]?){_CURRENCY}(?P<late_sign>[-−]?)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}}|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d+)?"
        rf"\s*(?:(?P<percent>%)|{_CURRENCY})(?(open)\)|(?P<end_sign>-?))"
    )
    for mark, group in (".,", ",.")
}
_INFINITY = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?(\s?[ap]m)?(\s?(z|utc|gmt|[-+]\d\d(:?\d\d)?))?"
DATE = re.compile(
    r"([a-z]{3,9},? )?"
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|(19|20)\d\d[-/]([01]\d|q[1-4])"
    rf"|{_DAY}[- ]{_MONTH}([- ]\d{{2,4}})?|{_MONTH}[- ]({_DAY},? )?\d{{2,4}})(,?[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def is_missing_number(cell: str) -> bool:
    return cell in MISSING or cell.lower() in NOT_A_NUMBER or bool(_INFINITY.fullmatch(cell))


def parse_number(cell: str, mark: str) -> float:
    """The value of text such as `-1,234.5`, `(12.50)`, `3 €` or `45%`, with this decimal mark. NaN if it has none."""
    if not (match := _NUMBER[mark].fullmatch(cell)):
        return nan
    whole = re.sub(r"\D", "", match["whole"])
    value = float(f"0{whole}.{match['fraction'] or 0}{match['exponent'] or ''}") / (100 if match["percent"] else 1)
    negative = match["open"] or match["late_sign"] or match["end_sign"] or match["sign"] not in ("", "+")
    return -value if negative else value


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def are_dates(cells: Sequence[str]) -> bool:
    """Whether most of them are."""
    return 2 * sum(bool(DATE.fullmatch(cell.strip())) for cell in cells) > len(cells)


def as_text(cell: object) -> str:
    """A whole number is written without its `.0`."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def decimal_mark(text: Text) -> str | None:
    """ "." or ",", as most cells that can be read in only one way have it; "?" if all are like `1,234`; else None."""
    votes = {".": 0, ",": 0, "?": 0}
    for mark in ".,":
        for cell in text.filter(pc.match_substring(text, mark))[:100].to_pylist():
            readings = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell.strip())]
            if readings:
                votes["?" if len(readings) == 2 else readings[0]] += 1
            if votes["."] + votes[","] == 20:
                break
    if votes["."] or votes[","]:
        return "." if votes["."] >= votes[","] else ","
    return "?" if votes["?"] else None


def holds(text: Text, piece: str) -> bool:
    return bool(pc.any(pc.match_substring(text, piece)).as_py())


def plain_numbers(text: Text, mark: str) -> Array | None:
    """The quick way: the values of a column in which every cell is a bare number or null, or else None."""
    if mark == ",":
        if holds(text, "."):
            return None
        text = pc.replace_substring(text, ",", ".")
    if holds(text, MAYBE_A_LEVEL):
        text = pc.replace_substring(text, MAYBE_A_LEVEL, "nan")
    with suppress(pa.ArrowInvalid):
        text[:100].cast(pa.float64())  # a cast runs to the end even after it has failed
        return to_floats(text)
    return None


def parse_numbers(text: Text, mark: str) -> Array:
    """`parse_number` of each cell. Arrow takes the plain ones, and Python the rest."""
    plain = pc.struct_field(pc.extract_regex(text, _PLAIN.format(mark=re.escape(mark))), "number")
    values = to_floats(pc.replace_substring(plain, ",", ".")).copy()
    values[np.isnan(values)] = [parse_number(cell, mark) for cell in text.filter(plain.is_null()).to_pylist()]
    return values


def to_floats(cells: Any) -> Array:
    """An Arrow array as floats, with NaN for null. Its `to_numpy` would import pandas, which doubles our start-up."""
    if not len(cells):
        return np.empty(0)
    batch = pa.RecordBatch.from_arrays([cells.cast(pa.float64(), safe=False)], ["values"])
    return batch.to_tensor(null_to_nan=True).to_numpy()[:, 0]
