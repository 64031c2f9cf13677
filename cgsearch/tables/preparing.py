"""From the user's data to a `Table`, with a record of all that was done to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array, read_only
from cgsearch.support.part import explain
from cgsearch.tables.blanks.marks import without_marks
from cgsearch.tables.blanks.patterns import describe_blanks
from cgsearch.tables.blanks.stand_ins import seen_part, with_stand_ins
from cgsearch.tables.columns.choosing import choose_columns
from cgsearch.tables.columns.column import CATEGORY, CONSTANT, Column, only_value, settle
from cgsearch.tables.groups.finding import group_rows
from cgsearch.tables.limits import FEWEST_COLUMNS, FEWEST_ROWS, too_small
from cgsearch.tables.options import TableOptions
from cgsearch.tables.order import row_order
from cgsearch.tables.reading.matrices import refuse_matrix
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.reading.sources import read_sheet
from cgsearch.tables.regimes.conditions import Conditions, regime_hints
from cgsearch.tables.relations.finding import find_relations
from cgsearch.tables.relations.shares import find_shares
from cgsearch.tables.rows import almost_empty, choose_rows, ends_in_totals
from cgsearch.tables.series.clocks import read_clocks
from cgsearch.tables.series.finding import find_series
from cgsearch.tables.series.inputs import with_inputs
from cgsearch.tables.table import Table
from cgsearch.tables.tallies import find_counts, one_row_a_case
from cgsearch.wording import listed, listings

ASKED_FOR = "excluded", "count", "regime"  # reasons to leave a column out that need no notice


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
    """For each other column, why: one of `ASKED_FOR`, "row index", "identifier", "date", "text", "(almost) empty"."""
    exponents: dict[str, int] = field(default_factory=dict)
    """For each column that was rescaled to fit the range of floats, e such that the user's values are table · 2ᵉ."""
    constants: dict[str, float | str] = field(default_factory=dict)
    """The number or label of each constant column."""
    doubts: dict[str, str] = field(default_factory=dict)
    """For each column at which no edge can be decided, why."""


def prepare(data: Any, columns: Sequence[str] | None = None, **given: Any) -> Prepared:
    """Read and clean a DataFrame, a 2-D array, or the path of a delimited, Excel or Parquet file.

    The options are the fields of `TableOptions`. The caller's objects are left as they are. Raises `UserError` if the
    data cannot be read, are ambiguous, or hold too much or too little.
    """
    try:
        options = TableOptions.model_validate({"columns": columns, **given})
    except ValidationError as error:
        raise UserError(explain(error, TableOptions)) from None
    sheet, options = read_cases(data, options)
    read, labels, left_out, insisted = choose_columns(sheet, options)
    notices = sheet.notices + [column.notice for column in read if column.notice]
    rows = len(sheet.rows)
    if conditions := Conditions.read(sheet, options):
        labels = labels | {conditions.name: conditions.codes}
    if ends_in_totals(read):
        notices.append(f"Skipped row {sheet.rows[-1]}, which holds the sums of the rows above it.")
        read, rows = [replace(column, values=column.values[:-1]) for column in read], rows - 1
    clocks = read_clocks(sheet, options.time, insisted)
    del sheet  # its text is larger than the table
    left_out |= dict.fromkeys(almost_empty(read), "almost empty")
    read = [column for column in read if column.name not in left_out]
    unasked = {name: kind for name, kind in left_out.items() if name not in (options.time, *(options.groups or ()))}
    if dropped := [f"{name} ({kind})" for name, kind in unasked.items() if kind not in ASKED_FOR]:
        notices.append(f"Left out: {listed(dropped)}.")

    complete, row_notices = choose_rows(read, rows, drop=options.blanks == "drop", tallied=bool(options.weights))
    notices += row_notices
    if complete.sum() < FEWEST_ROWS or len(read) < FEWEST_COLUMNS:
        raise too_small(int(complete.sum()), len(read), " ".join(notices))
    read = [settle(column, complete, (options.types or {}).get(column.name)) for column in read]
    nodes = sorted((column for column in read if column.kind != CONSTANT), key=lambda column: column.name)
    series = find_series(nodes, labels, clocks, np.flatnonzero(complete), options)
    keys = {name: codes[:rows][complete] for name, codes in labels.items()}
    if series:
        left_out = dict.fromkeys(series.clock, "date") | dict.fromkeys(series.labels, "identifier") | left_out
        nodes = [column for column in nodes if column.name not in left_out]
        keys = series.keys() | keys
        outdated = {column.notice for column in read if column.name in left_out}
        notices = [notice for notice in notices if notice not in outdated]
    table, keys = _assemble(nodes, keys)
    regimes = keys.pop(conditions.name) if conditions else np.empty(0)
    if series:
        table, group_notices = series.grouped(table, keys, insisted, options.regime)
    else:
        table = with_stand_ins(table, keys.values())
        table, group_notices = group_rows(table, keys, declared=options.groups is not None, keep=insisted)
    left_out |= {column.name: "identifier" for column in nodes if column.name not in table.names}
    read = [column for column in read if column.name not in left_out]
    if not table.size:
        raise too_small(table.rows, 0, " ".join(group_notices))
    determined = find_relations(seen_part(table))
    if series:
        determined = series.relations(table, determined)
    shares = find_shares(seen_part(table), {name for group in determined for name in group})
    blank_notices, doubts = describe_blanks(table)
    doubts |= {column.name: column.doubt for column in read if column.doubt}
    notices += blank_notices + group_notices + _describe(read, determined, shares)
    table, regime_notices = conditions.add_to(table, regimes) if conditions else (table, regime_hints(read))
    notices += regime_notices
    if series:
        table = with_inputs(table, series.inputs)
    kinds = {column.name: column.kind for column in read}
    exponents = {column.name: column.exponent for column in read if column.exponent}
    constants = {column.name: only_value(column) for column in read if column.kind == CONSTANT}
    return Prepared(table, tuple(kinds), notices, kinds, determined + shares, left_out, exponents, constants, doubts)


def read_cases(data: Any, options: TableOptions) -> tuple[Sheet, TableOptions]:
    """A sheet with one row for each case, and the options with any column of counts that was found."""
    sheet = read_sheet(data, options.encoding)
    refuse_matrix(sheet)
    counts = find_counts(sheet, options)
    sheet = without_marks(sheet, options.missing or (), spared=counts)
    if counts is None:
        return sheet, options
    sheet = one_row_a_case(sheet, counts, options)
    # Cases that share a row are alike in every column, and yet are no group.
    return sheet, options.model_copy(update={"weights": counts, "groups": options.groups or []})


def _assemble(columns: list[Column], labels: dict[str, Array]) -> tuple[Table, dict[str, Array]]:
    """The table and the labels, with their rows in an order that depends on the values alone."""
    if not columns:
        raise UserError("Every column is constant, so there is nothing to learn.")
    names, levels = tuple(column.name for column in columns), tuple(column.labels for column in columns)
    order = row_order([column.values for column in columns], list(map(bool, levels)), [*labels.values()])
    values = np.empty((len(order), len(columns)), order="F")
    for node, column in enumerate(columns):
        values[:, node] = column.values[order]
    return Table(names, read_only(values), levels), {name: codes[order] for name, codes in labels.items()}


def _describe(columns: list[Column], determined: list[tuple[str, ...]], shares: list[tuple[str, ...]]) -> list[str]:
    categories = [f"{column.name} ({len(column.labels)} values)" for column in columns if column.kind == CATEGORY]
    rescaled = [f"{column.name} by 2^{-column.exponent}" for column in columns if column.exponent]
    tied, parts = ([f"[{listed(group)}]" for group in groups] for groups in (determined, shares))
    found = {
        "Constant, so without edges: {}.": [column.name for column in columns if column.kind == CONSTANT],
        "Read as categories: {}.": categories,
        "Rescaled to fit the range of floats: {}.": rescaled,
        "Tied by an exact relation, so no direction among them is decided: {}.": tied,
        "Seemingly shares of one whole, so no direction among them is decided: {}.": parts,
    }
    return listings(found)
