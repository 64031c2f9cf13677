"""Which rows are complete, and what to say about the rest."""

import numpy as np

from cgsearch.arrays import Array
from cgsearch.errors import UserError
from cgsearch.tables.columns import Column
from cgsearch.tables.wording import counted, listed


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
            f" cells, or keep {counted(int((per_row == 0).sum()), 'row')} with --exclude {','.join(worst[:count])}"
        )
    by_column = listed([f"{name} ({gaps[name].sum():,})" for name in worst])
    notices = [f"Dropped {lost:,} of {rows:,} rows for missing or infinite cells in {by_column}."] if lost else []
    return per_row == 0, notices
