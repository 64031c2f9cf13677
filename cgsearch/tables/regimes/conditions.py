"""Rows from several conditions: which is the control, and what each of the others is known to act on."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from cgsearch.errors import UserError, unknown
from cgsearch.support.arrays import Array
from cgsearch.support.lists import read_list
from cgsearch.tables.columns.column import Column
from cgsearch.tables.columns.kinds import read_labels
from cgsearch.tables.options import TableOptions
from cgsearch.tables.reading.cells import as_text
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.regimes.cuts import is_cut
from cgsearch.tables.table import Regime, Table
from cgsearch.wording import counted, listed

BLANK = "(blank)"
CONTROL = re.compile(r"control|ctrl|none|no|false|0|reference|baseline|obs|observed|observational|untreated|wt", re.I)
MARKER = re.compile(r"(regime|intervention|perturbation|environment)s?", re.I)
MOST_REGIMES = 1000
MOST_INDICATORS = 2 * 10**8  # rows times regimes


@dataclass(frozen=True, eq=False)
class Conditions:
    """The regime column, as the user gave it."""

    name: str
    codes: Array
    """For each row of the sheet, a place in `labels`."""
    labels: tuple[str, ...]
    targets: dict[str, list[str]]
    """By label. Without any for a regime, it is declared to act on nothing."""

    @classmethod
    def read(cls, sheet: Sheet, options: TableOptions) -> Self | None:
        if (name := options.regime) is None:
            if options.targets:
                raise UserError("Targets need --regime, the column that says in which regime each row was taken.")
            return None
        place = sheet.names.index(name)
        found, firsts, codes = np.unique(read_labels(sheet, place), return_index=True, return_inverse=True)
        most = min(MOST_REGIMES, len(codes) // 2, MOST_INDICATORS // len(codes))
        if not 1 < len(found) <= most:
            raise UserError(f"The column {name!r} has {counted(len(found), 'regime')}; it needs 2 to {most:,}.")
        cells = sheet.cells[place].take(firsts).tolist()
        labels = tuple(BLANK if code < 0 else as_text(cell).strip() for code, cell in zip(found, cells, strict=True))
        spelling = {_key(label): label for label in labels} | {label: label for label in labels}
        targets = dict[str, list[str]]()
        for regime, columns in read_targets(options.targets or {}).items():
            if (label := spelling.get(regime or BLANK) or spelling.get(_key(regime))) is None:
                raise unknown("regime", regime, labels)
            if absent := [column for column in columns if column not in sheet.names or column == name]:
                raise unknown("target", absent[0], set(sheet.names) - {name})
            targets.setdefault(label, []).extend(columns)
        named = {label: [label] for label in labels if label in sheet.names and label not in {name, *targets}}
        return cls(name, codes, labels, targets | named)

    def add_to(self, table: Table, codes: Array) -> tuple[Table, list[str]]:
        """The table with the regime as a last column, an input whose code 0 is the control. `codes` follow its rows."""
        sizes = Counter(self.labels[code] for code in codes.tolist())
        control = self._control(sizes)
        levels = (control, *(label for label in self.labels if label in sizes and label != control))
        column = np.array([levels.index(label) if label in sizes else 0 for label in self.labels])[codes]
        known = sorted(
            (code, node)
            for code, label in enumerate(levels)
            for node, name in enumerate(table.names)
            if name in self.targets.get(label, ())
        )
        cut = [(code, node) for code, node in known if is_cut(table, node, column == 0, column == code)]
        weights = np.ones((table.rows, table.size + 1), bool, order="F")
        weights[:, :-1] = True if table.weights is None else table.weights
        for code, node in cut:
            weights[column == code, node] = False
        notices = [f"The rows come from {counted(len(levels), 'regime')} by {self.name}; the control is {control}."]
        if cut:
            notices.append(f"Set outright: {listed([f'{table.names[node]} in {levels[code]}' for code, node in cut])}.")
        regime = Regime(table.size, tuple(cut), nudged=tuple(pair for pair in known if pair not in cut))
        table = table.with_columns({self.name: column}, [levels])
        inputs = (*table.inputs, regime.node)
        return replace(table, inputs=inputs, weights=None if weights.all() else weights, regime=regime), notices

    def _control(self, sizes: Mapping[str, int]) -> str:
        """The blank one; or the first that is declared to act on nothing; or by its name; or the largest."""
        free = sorted((label for label in sizes if not self.targets.get(label)), key=lambda x: (-sizes[x], x))
        if not free:
            raise UserError(f"Every regime in {self.name!r} has a target, so none is the control. Add observed rows.")
        return next(label for label in [BLANK, *self.targets, *filter(CONTROL.fullmatch, free), *free] if label in free)


def regime_hints(columns: Collection[Column]) -> list[str]:
    """For each category that seems only to mark the conditions: by its name, or by labels that name columns."""
    names = {column.name for column in columns}

    def name_columns(labels: Iterable[str]) -> bool:
        others = [label for label in labels if not CONTROL.fullmatch(label)]
        return len(others) > 1 and all(names & {label, *re.split(r"[\W_]+", label)} for label in others)

    return [
        f"If {column.name!r} only marks the conditions under which rows were taken, add --regime {column.name}."
        for column in columns
        if column.labels and (MARKER.fullmatch(column.name) or name_columns(column.labels))
    ]


def read_targets(targets: Mapping[str, list[str]] | Path) -> Mapping[str, list[str]]:
    if not isinstance(targets, Path):
        return targets
    rows = read_list(targets.expanduser(), "regime", "target").groupby("regime", sort=False)["target"]
    return {str(regime): list(filter(None, columns)) for regime, columns in rows}


def _key(label: str) -> str:
    """The same for True, true, 1 and 1.0."""
    return {"true": "1", "false": "0"}.get(label.casefold(), label.casefold().removesuffix(".0"))
