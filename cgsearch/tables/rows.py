"""Which rows to learn from, and what to say about the rest."""

import shlex

import numpy as np

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array, count_distinct, joint_codes
from cgsearch.tables.columns import NUMBER, Column
from cgsearch.tables.limits import FEW_LEVELS
from cgsearch.wording import counted, listed, printable

FEWEST_TO_COPY = 20  # fewer distinct rows are the levels of a design


def ends_in_totals(columns: list[Column]) -> bool:
    """Whether most numbers in the last row, and at least two, are the sums of their columns."""
    filled = [column.values for column in columns if column.kind == NUMBER and abs(column.values[-1]) > 0]
    with np.errstate(all="ignore"):
        sums = [values for values in filled if np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4, atol=0)]
    # Small whole numbers match their sum by chance, so a total must also differ from every value above it.
    count = sum(values[-1] not in values[:-1] for values in sums)
    return count >= 2 and 2 * count > len(filled)


def complete_rows(columns: list[Column], rows: int) -> tuple[Array, list[str]]:
    """A mask of the rows without a missing cell, and a notice. Raises `UserError` if they are under half."""
    gaps = {column.name: gap for column in columns if (gap := np.isnan(column.values)).any()}
    per_row = sum(gaps.values(), np.zeros(rows, np.int32))
    lost = int(np.count_nonzero(per_row))
    worst = sorted(gaps, key=lambda name: (-gaps[name].sum(), name))
    if 2 * lost > rows:
        count = 0
        while 2 * np.count_nonzero(per_row) > rows:
            per_row -= gaps[worst[count]]
            count += 1
        raise UserError(
            f"{lost:,} of the {rows:,} rows have a missing cell, and too little would be left without them. Fill those"
            f" cells, or keep {counted(int((per_row == 0).sum()), 'row')} with --exclude {_as_argument(worst[:count])}"
        )
    by_column = listed([f"{name} ({gaps[name].sum():,})" for name in worst])
    notices = [f"Dropped {lost:,} of {rows:,} rows for missing or infinite cells in {by_column}."] if lost else []
    return per_row == 0, notices


def copied_rows(columns: list[Column], kept: Array) -> Array:
    """A mask of the kept rows that repeat an earlier one, where chance cannot explain the repeats.

    Copies would make any fit look certain. But any distribution of coarse columns repeats rows, so only finely
    measured ones can tell. Where those repeat by chance, far more rows agree in all but the finest of them than in all
    columns, and the rows do not all come in twos or threes.
    """
    copied, rows = np.zeros(len(kept), bool), np.flatnonzero(kept)
    _, firsts, counts = np.unique(joint_codes(c.values[rows] for c in columns), return_index=True, return_counts=True)
    distinct, repeated = rows[firsts], int((counts > 1).sum())
    if len(distinct) < FEWEST_TO_COPY or repeated < len(distinct) / 10:
        return copied
    fine = _fine_columns(columns, distinct)
    if len(fine) > 1 and (np.gcd.reduce(counts) > 1 or repeated > 3 * (len(distinct) - count_distinct(*fine[:-1]))):
        copied[rows], copied[distinct] = True, False
    return copied


def _fine_columns(columns: list[Column], rows: Array) -> list[Array]:
    """The ranks of each column of many numbers, the finest last. One that only rescales another adds nothing."""
    fine = {}
    for column in sorted(columns, key=lambda column: column.name):
        if column.kind == NUMBER and (ranks := joint_codes([column.values[rows]])).max() >= FEW_LEVELS:
            fine[min(ranks.tobytes(), (ranks.max() - ranks).tobytes())] = ranks
    return sorted(fine.values(), key=np.max)


def _as_argument(names: list[str]) -> str:
    """The names as `--exclude` reads them, ready to paste into a shell."""
    cells = ['"' + name.replace('"', '""') + '"' if set(name) & set(',"') else name for name in names]
    return printable(shlex.quote(",".join(cells)))
