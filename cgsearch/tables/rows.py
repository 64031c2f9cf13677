"""Which rows to learn from, and what to say about the rest."""

import numpy as np

from cgsearch.support.arrays import Array, count_distinct, joint_codes
from cgsearch.tables.columns.column import NUMBER, Column, count_up_to_three
from cgsearch.tables.limits import FEW_LEVELS
from cgsearch.wording import counted, listed

FEWEST_TO_COPY = 20  # fewer distinct rows are the levels of a design
LEAST_SEEN = 0.05


def ends_in_totals(columns: list[Column]) -> bool:
    """Whether most numbers in the last row, and at least two, are the sums of their columns."""
    filled = [column.values for column in columns if column.kind == NUMBER and abs(column.values[-1]) > 0]
    with np.errstate(all="ignore"):
        sums = [values for values in filled if np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4, atol=0)]
    # Small whole numbers match their sum by chance, so a total must also differ from every value above it.
    count = sum(values[-1] not in values[:-1] for values in sums)
    return count >= 2 and 2 * count > len(filled)


def almost_empty(columns: list[Column]) -> list[str]:
    """The columns with too few cells, beside the fullest one, to fill the rest from."""
    seen = {column.name: np.count_nonzero(~np.isnan(column.values)) for column in columns}
    least = LEAST_SEEN * max(seen.values(), default=0)
    return [column.name for column in columns if seen[column.name] < least and count_up_to_three(column.values) > 1]


def choose_rows(columns: list[Column], rows: int, *, drop: bool, tallied: bool) -> tuple[Array, list[str]]:
    """A mask of the rows to learn from, and notices. In a `tallied` table, equal rows are cases and no copies."""
    # A constant column has nothing to say, so its gaps cost no rows.
    varying = [column for column in columns if count_up_to_three(column.values) > 1]
    kept, notices = usable_rows(varying, rows, drop)
    if len(varying) > 1 and not tallied and (copied := copied_rows(varying, kept)).any():
        notices.append(f"Dropped {counted(int(copied.sum()), 'row')}: copies of other rows, too many to be chance.")
        kept &= ~copied
    return kept, notices


def usable_rows(columns: list[Column], rows: int, drop: bool) -> tuple[Array, list[str]]:
    """A mask of the rows that hold anything or, with `drop`, of those without a blank; and a notice."""
    gaps = {column.name: gap for column in columns if (gap := np.isnan(column.values)).any()}
    if not gaps:
        return np.ones(rows, bool), []
    kept = sum(gaps.values(), np.zeros(rows, np.int32)) < (1 if drop else len(columns))
    counts = {name: int((gap if drop else gap[kept]).sum()) for name, gap in gaps.items()}
    blankest = sorted(gaps, key=lambda name: (-counts[name], name))
    by_column = listed([f"{name} ({counts[name]:,})" for name in blankest if counts[name]])
    lost = f"Dropped {rows - kept.sum():,} of {rows:,} rows"
    if drop:
        return kept, [f"{lost} for missing or infinite cells in {by_column}."]
    notices = [] if kept.all() else [f"{lost}, which hold nothing."]
    if total := sum(counts.values()):
        notices.append(f"Filled {counted(total, 'missing or infinite cell')} from the rest of the row, in {by_column}.")
    return kept, notices


def copied_rows(columns: list[Column], kept: Array) -> Array:
    """A mask of the kept rows that repeat an earlier one, where chance cannot explain the repeats.

    Copies would make any fit look certain. But any distribution of coarse columns repeats rows, so only finely
    measured ones can tell. Where those repeat by chance, far more rows agree in all but the finest of them than in all
    columns, and the rows do not all come in twos or threes.
    """
    copied, rows = np.zeros(len(kept), bool), np.flatnonzero(kept)
    if not len(rows):
        return copied
    _, firsts, counts = np.unique(joint_codes(c.values[rows] for c in columns), return_index=True, return_counts=True)
    distinct, repeated = rows[firsts], int((counts > 1).sum())
    if len(distinct) < FEWEST_TO_COPY or repeated < len(distinct) / 10:
        return copied
    fine = _fine_columns(columns, distinct)
    # Rows also repeat where the columns that would tell them apart are blank.
    if fine and np.isnan([c.values[distinct[counts > 1]] for c in columns]).any(axis=0).all():
        return copied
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
