"""Tables whose rows are combinations, each with a count of its cases."""

import re
from dataclasses import replace

import numpy as np

from cgsearch.errors import UserError, unknown
from cgsearch.support.arrays import Array, count_distinct
from cgsearch.tables.columns.column import NUMBER, too_many_levels
from cgsearch.tables.columns.identifiers import is_key_name, is_serial_name, judged_by_name
from cgsearch.tables.columns.kinds import read_column, read_labels
from cgsearch.tables.limits import MOST_CASES, MOST_CELLS
from cgsearch.tables.options import TableOptions
from cgsearch.tables.order import SEED
from cgsearch.tables.reading.sheet import UNNAMED, Sheet
from cgsearch.wording import counted

COUNT_NAME = re.compile(r"[\W_]*(n|counts?|freq|frequency|tally)[\W_]*", re.IGNORECASE)
LARGEST_COUNT = 10**15
TELLING_REPEATS = 4  # that chance would give, for it to be telling that there are none


def find_counts(sheet: Sheet, options: TableOptions) -> str | None:
    """The name of the column of counts, if there is one."""
    if options.weights is not None:
        if options.weights not in sheet.names:
            raise unknown("column", options.weights, sheet.names)
        return options.weights
    names = (name for name in _unspoken(sheet, options) if COUNT_NAME.fullmatch(name))
    return next((name for name in names if _is_tally(sheet, name, _row_labels(sheet, options))), None)


def one_row_a_case(sheet: Sheet, name: str, options: TableOptions) -> Sheet:
    """Each row as often as its count says, with a count of 1. Past the limit, each case stays with the same chance."""
    counts, labels = _read_counts(sheet, name), _row_labels(sheet, options) - {name}
    total, limit = int(counts.sum(dtype=float)), min(MOST_CASES, MOST_CELLS // 2 // len(sheet.names))
    notice = f"Read {name!r} as a count: {counted(len(counts), 'row')} stand for {counted(total, 'case')}."
    notices = [notice + " If it is a variable, make it a number with --types." * (options.weights is None)]
    if total > limit:
        order = np.lexsort([counts, *_combinations(sheet, name, labels)])  # so that the file's order plays no part
        counts[order] = np.random.default_rng(SEED).binomial(counts[order], limit / total)
        notices.append(f"Took a random sample of {counts.sum():,} cases, as the limit is about {limit:,}.")
    cases = sheet.take(np.arange(len(counts)).repeat(counts))
    cases.cells[sheet.names.index(name)] = np.ones(len(cases.rows))
    for label in labels:  # or they would repeat, and pass for variables
        cases.cells[sheet.names.index(label)] = np.arange(1.0, len(cases.rows) + 1)
    return replace(cases, notices=sheet.notices + notices)


def _unspoken(sheet: Sheet, options: TableOptions) -> list[str]:
    """The columns of which the user has said nothing."""
    spoken_for = {*(options.columns or ()), *(options.exclude or ()), *(options.types or ()), *(options.groups or ())}
    return [name for name in sheet.names if name not in spoken_for]


def _row_labels(sheet: Sheet, options: TableOptions) -> set[str]:
    """The columns that only number the rows."""
    named = (name for name in _unspoken(sheet, options) if is_serial_name(name) or is_key_name(name))
    return {name for name in named if _numbers_rows(sheet, name)}


def _numbers_rows(sheet: Sheet, name: str) -> bool:
    place = sheet.names.index(name)
    if len(np.unique(read_labels(sheet, place))) < len(sheet.rows):
        return False
    try:
        return judged_by_name(read_column(sheet, place, name, None)).kind == "identifier"
    except UserError:  # it is refused later, and only if it is used
        return False


def _read_counts(sheet: Sheet, name: str) -> Array:
    values = read_column(sheet, sheet.names.index(name), name, NUMBER).values
    counts = values.round()  # a share times a total is whole only to the precision of floats
    if len(wrong := np.flatnonzero(~((abs(values - counts) < 1e-6) & (counts >= 0) & (counts <= LARGEST_COUNT)))):
        found = "none" if np.isnan(values[wrong[0]]) else f"{values[wrong[0]]:.12g}"
        raise UserError(
            f"The column {name!r} must count cases, in whole numbers from 0 to {LARGEST_COUNT:.0e}, but row"
            f" {sheet.rows[wrong[0]]} has {found}. Shares and survey weights do not say how many cases were seen."
        )
    return counts.astype(np.int64)


def _is_tally(sheet: Sheet, name: str, labels: set[str]) -> bool:
    """Whether the other columns are coarse and never repeat a combination, and that is no accident."""
    try:
        counts = _read_counts(sheet, name)
    except UserError:
        return False
    columns, rows = _combinations(sheet, name, labels), len(counts)
    if not columns or not rows or any(too_many_levels(count_distinct(column), rows) for column in columns):
        return False
    by_chance = rows**2 / 2 * np.prod([np.square(np.bincount(column + 1) / rows).sum() for column in columns])
    sparse = counts.min() == np.median(counts) == 1  # among many combinations, most are seen once
    return count_distinct(*columns) == rows and bool(sparse or by_chance >= min(TELLING_REPEATS, rows / 3))


def _combinations(sheet: Sheet, counts: str, labels: set[str]) -> list[Array]:
    names = sorted(set(sheet.names) - {counts, *labels, *UNNAMED})
    return [read_labels(sheet, sheet.names.index(name)) for name in names]
