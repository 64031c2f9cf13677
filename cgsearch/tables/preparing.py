"""From the user's data to a `Table`, with a record of all that was done to it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cgsearch.arrays import Array
from cgsearch.errors import UserError, unknown
from cgsearch.table import Table
from cgsearch.tables.columns import (
    CATEGORY,
    CONSTANT,
    NUMBER,
    TYPES,
    Column,
    as_categories,
    count_up_to_three,
    read_column,
    read_labels,
)
from cgsearch.tables.groups import group_rows
from cgsearch.tables.identifiers import set_aside_labels
from cgsearch.tables.limits import FEWEST_COLUMNS, FEWEST_ROWS, MOST_COLUMNS, check_size, too_small
from cgsearch.tables.order import row_order
from cgsearch.tables.relations import find_relations
from cgsearch.tables.rows import complete_rows, copied_rows, ends_in_totals
from cgsearch.tables.sheet import Sheet
from cgsearch.tables.sources import read_sheet
from cgsearch.wording import counted, listed

FLOAT_NOISE = 1e-15  # shares that add up to 1 do so only to this precision
WIDEST_EXPONENT = 100  # of 2: squares and fourth powers of larger or smaller numbers leave the range of floats


@dataclass(frozen=True)
class Prepared:
    """A clean table, and how it came from the data."""

    table: Table
    """The columns to search, sorted by name."""
    nodes: tuple[str, ...]
    """The nodes of the graph in the data's order: the table's columns and the constant ones."""
    notices: list[str]
    """One line for each thing that was done."""
    kinds: dict[str, str]
    """For each node, "number", "category" or "constant"."""
    determined: list[tuple[str, ...]]
    """Groups of columns that exact relations tie together."""
    left_out: dict[str, str] = field(default_factory=dict)
    """For each other column, why: "excluded", "row index", "identifier", "date", "text" or "empty"."""


def prepare(
    data: Any,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    types: Mapping[str, str] | None = None,
    groups: Sequence[str] | None = None,
) -> Prepared:
    """Read and clean a table. The caller's objects are left as they are.

    Args:
        data: A DataFrame, a 2-D array, or the path of a delimited, Excel or Parquet file.
        columns: Use only these, in this order.
        exclude: Leave out these.
        types: "number" or "category" for the columns named, in place of what their values suggest.
        groups: The columns that label groups of rows, in place of those that the names and values suggest.

    Raises:
        UserError: If the data cannot be read, are ambiguous, or hold too much or too little.
    """
    sheet, types = read_sheet(data), {str(name): kind for name, kind in (types or {}).items()}
    read, labels, left_out = _read(sheet, columns, exclude, types, groups)
    notices, rows = sheet.notices + [column.notice for column in read if column.notice], len(sheet.rows)
    if ends_in_totals(read):
        notices.append(f"Skipped row {sheet.rows[-1]}, which holds the sums of the rows above it.")
        read, rows = [replace(column, values=column.values[:-1]) for column in read], rows - 1
    del sheet  # its text is larger than the table
    if dropped := [f"{name} ({kind})" for name, kind in left_out.items() if kind != "excluded"]:
        notices.append(f"Left out: {listed(dropped)}.")

    # A constant column has nothing to say, so its gaps cost no rows.
    varying = [column for column in read if count_up_to_three(column.values) > 1]
    complete, gap_notices = complete_rows(varying, rows)
    notices += gap_notices
    if len(varying) > 1 and (copied := copied_rows(varying, complete)).any():
        notices.append(f"Dropped {counted(int(copied.sum()), 'row')}: copies of other rows, too many to be chance.")
        complete &= ~copied
    if complete.sum() < FEWEST_ROWS or len(read) < FEWEST_COLUMNS:
        raise too_small(int(complete.sum()), len(read), " ".join(notices))
    read = [_settle(column, complete, types.get(column.name)) for column in read]
    nodes = sorted((column for column in read if column.kind != CONSTANT), key=lambda column: column.name)
    table, keys = _assemble(nodes, {label.name: _fill(label.values[:rows][complete]) for label in labels})
    table, group_notices = group_rows(table, keys, declared=groups is not None, keep=types)
    left_out |= {column.name: "identifier" for column in nodes if column.name not in table.names}
    read = [column for column in read if column.name not in left_out]
    determined = find_relations(table)
    notices += group_notices + _describe(read, determined)
    kinds = {column.name: column.kind for column in read}
    return Prepared(table, tuple(kinds), notices, kinds, determined, left_out)


def _read(
    sheet: Sheet,
    columns: Sequence[str] | None,
    exclude: Sequence[str] | None,
    types: dict[str, str],
    groups: Sequence[str] | None,
) -> tuple[list[Column], list[Column], dict[str, str]]:
    """The columns that can be nodes, those that may label groups of rows, and why each that is no node cannot be."""
    names = [name or f"column {place + 1}" for place, name in enumerate(sheet.names)]
    declared = _choose(names, groups, None, {}) if groups else {}
    chosen = _choose(names, columns, exclude, types)
    chosen = {name: None for name in chosen if name not in declared}
    check_size(len(sheet.rows), len(chosen), MOST_COLUMNS)
    if len(sheet.rows) < FEWEST_ROWS:
        raise too_small(len(sheet.rows), len(chosen))
    places = {name: place for place, name in enumerate(names)}
    insisted = {*types, *(chosen if columns else ())}
    left_out = {name: "identifier" if name in declared else "excluded" for name in names if name not in chosen}
    if re.fullmatch(r"|Unnamed: 0", sheet.names[0] if names else "-") and names[0] not in {*insisted, *left_out}:
        left_out[names[0]] = "row index"

    read = [read_column(sheet, places[name], name, types.get(name)) for name in chosen if name not in left_out]
    read = set_aside_labels(read, keep=insisted)
    for column in read:
        if column.kind not in TYPES and column.name in insisted:
            remedy = "" if column.kind == "empty" else " Give it a type with --types, or leave it out."
            raise UserError(f"The column {column.name!r} cannot be used as it is ({column.kind}).{remedy}")
        if column.kind not in TYPES and (column.kind != "empty" or sheet.names[places[column.name]]):
            left_out[column.name] = column.kind
    if groups is None:
        labels = [column for column in read if column.kind in ("identifier", "date") and len(column.values)]
    else:
        labels = [read_labels(sheet, places[name], name) for name in declared]
    return [column for column in read if column.kind in TYPES], labels, left_out


def _choose(
    names: list[str], columns: Sequence[str] | None, exclude: Sequence[str] | None, types: dict[str, str]
) -> dict[str, None]:
    """The names to read, in order."""
    counts = Counter(names)
    wanted, unwanted = ([*map(str, [given] if isinstance(given, str) else given or ())] for given in (columns, exclude))
    for name in [*wanted, *unwanted, *types]:
        if name not in counts:
            raise unknown("column", name, names)
    for kind in types.values():
        if kind not in TYPES:
            raise unknown("type", str(kind), TYPES)
    if columns is not None and not wanted:
        raise UserError("The list of columns to use is empty. Name some, or leave the option out to use them all.")
    chosen = dict.fromkeys(wanted or names)
    for name in unwanted:
        chosen.pop(name, None)
    for name in chosen:
        if counts[name] > 1:
            places = listed([str(place) for place, other in enumerate(names, 1) if other == name])
            raise UserError(f"The name {name!r} is repeated, in columns {places}. Give each column its own.")
    return chosen


def _settle(column: Column, complete: Array, declared: str | None) -> Column:
    """The column on the complete rows, where fewer of its values may be left."""
    values = column.values if complete.all() else column.values[complete]
    count = count_up_to_three(values)
    if count < 2 or values.min() >= values.max() - FLOAT_NOISE * abs(values.max()):
        return replace(column, kind=CONSTANT)
    if column.kind == CATEGORY:
        present, codes = np.unique(values, return_inverse=True)
        return replace(column, values=codes, labels=tuple(column.labels[int(code)] for code in present))
    if count == 2 and declared != NUMBER:
        return as_categories(replace(column, values=values))
    if abs(np.frexp(abs(values).max())[1]) <= WIDEST_EXPONENT:
        return replace(column, values=values)
    # The typical size sets the scale, and one wild cell must not push the others out of range.
    fractions, exponents = np.frexp(values)
    typical = int(np.median(exponents[values != 0]))
    shift = typical if abs(typical) > WIDEST_EXPONENT // 2 else 0
    return replace(column, values=np.ldexp(fractions, np.minimum(exponents - shift, WIDEST_EXPONENT)), exponent=shift)


def _fill(labels: Array) -> Array:
    """A row without a label is a group of its own."""
    missing = np.isnan(labels)
    return np.where(missing, len(labels) + missing.cumsum(), np.unique(labels, return_inverse=True)[1])


def _assemble(columns: list[Column], labels: dict[str, Array]) -> tuple[Table, dict[str, Array]]:
    if not columns:
        raise UserError("Every column is constant, so there is nothing to learn.")
    order = row_order(
        [column.values for column in columns], [bool(column.labels) for column in columns], [*labels.values()]
    )
    values = np.empty((len(order), len(columns)), order="F")
    for node, column in enumerate(columns):
        values[:, node] = column.values[order]
    values.setflags(write=False)
    table = Table(tuple(column.name for column in columns), values, tuple(column.labels for column in columns))
    return table, {name: codes[order] for name, codes in labels.items()}


def _describe(columns: list[Column], determined: list[tuple[str, ...]]) -> list[str]:
    found = {
        "Constant, so without edges: {}.": [column.name for column in columns if column.kind == CONSTANT],
        "Read as categories: {}.": [
            f"{column.name} ({len(column.labels)} values)" for column in columns if column.kind == CATEGORY
        ],
        "Rescaled to fit the range of floats: {}.": [
            f"{column.name} by 2^{-column.exponent}" for column in columns if column.exponent
        ],
        "Tied by an exact relation, so no direction among them is decided: {}.": [
            f"[{listed(group)}]" for group in determined
        ],
    }
    return [text.format(listed(items)) for text, items in found.items() if items]
