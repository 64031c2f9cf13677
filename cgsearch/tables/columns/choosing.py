"""Which columns to read, and which of them can be nodes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cgsearch.errors import UserError, unknown
from cgsearch.support.arrays import Array
from cgsearch.tables.blanks.marks import without_codes
from cgsearch.tables.columns.column import TYPES, Column
from cgsearch.tables.columns.identifiers import set_aside_labels
from cgsearch.tables.columns.kinds import read_column, read_labels
from cgsearch.tables.limits import FEWEST_ROWS, MOST_COLUMNS, check_size, too_small
from cgsearch.tables.options import TableOptions
from cgsearch.tables.reading.sheet import UNNAMED, Sheet
from cgsearch.wording import listed


class Chosen(NamedTuple):
    columns: list[Column]
    """Those that can be nodes."""
    labels: dict[str, Array]
    """Those that may label groups of rows."""
    left_out: dict[str, str]
    """Why each of the others cannot be a node."""
    insisted: set[str]
    """The names that the user gave as variables."""


def choose_columns(sheet: Sheet, options: TableOptions) -> Chosen:
    columns, types, groups = options.columns, options.types or {}, options.groups
    names = [name or f"column {place + 1}" for place, name in enumerate(sheet.names)]
    declared = _choose(names, groups) if groups else {}
    counts = _choose(names, [options.weights]) if options.weights else {}
    regime = _choose(names, [options.regime]) if options.regime is not None else {}
    clock = {name: None for name in names if name == options.time}
    apart = declared | counts | regime | clock
    for name, kind in types.items():
        if name not in names:
            raise unknown("column", name, names)
        if kind not in TYPES:
            raise unknown("type", kind, TYPES)
    chosen = [name for name in _choose(names, columns, options.exclude) if name not in apart]
    check_size(len(sheet.rows), len(chosen), MOST_COLUMNS)
    if len(sheet.rows) < FEWEST_ROWS:
        raise too_small(len(sheet.rows), len(chosen))
    places = {name: place for place, name in enumerate(names)}
    wanted = set(chosen)
    insisted = {*types, *(chosen if columns else ())}
    left_out = {name: "identifier" if name in declared else "excluded" for name in names if name not in wanted}
    left_out |= dict.fromkeys(counts, "count") | dict.fromkeys(regime, "regime") | dict.fromkeys(clock, "date")
    if names and sheet.names[0] in UNNAMED and names[0] not in {*insisted, *left_out}:
        left_out[names[0]] = "row index"

    read = [read_column(sheet, places[name], name, types.get(name)) for name in chosen if name not in left_out]
    read = [column if column.name in types else without_codes(column) for column in set_aside_labels(read, insisted)]
    for column in read:
        if column.kind not in TYPES and column.name in insisted:
            remedy = "" if column.kind == "empty" else " Give it a type with --types, or leave it out."
            raise UserError(f"The column {column.name!r} cannot be used as it is ({column.kind}).{remedy}")
        if column.kind not in TYPES and (column.kind != "empty" or sheet.names[places[column.name]]):
            left_out[column.name] = column.kind
    found = [name for name, kind in left_out.items() if kind in ("identifier", "date")]
    labels = {name: read_labels(sheet, places[name]) for name in (found if groups is None else declared)}
    for name in declared:
        known = labels[name][labels[name] >= 0]
        if not 1 < len(np.unique(known)) < len(known):
            raise UserError(f"The column {name!r} makes no groups: its labels must differ, and some must repeat.")
    return Chosen([column for column in read if column.kind in TYPES], labels, left_out, insisted)


def _choose(names: list[str], columns: Sequence[str] | None, exclude: Sequence[str] | None = None) -> dict[str, None]:
    """The names to read, in order."""
    counts = Counter(names)
    wanted, unwanted = columns or (), exclude or ()
    for name in [*wanted, *unwanted]:
        if name not in counts:
            raise unknown("column", name, names)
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
