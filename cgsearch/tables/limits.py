"""How large and how small a table may be. The upper limits bound the memory that reading takes."""

from cgsearch.errors import UserError
from cgsearch.wording import counted

MOST_BYTES = 2**30  # of a file, also once it is unpacked
LONGEST_LINE = 2**24  # bytes
MOST_ROWS = 10_000_000
MOST_CELLS = 100_000_000
MOST_CASES = 1_000_000  # that counts stand for; past this they are sampled
MOST_COLUMNS_READ = 100_000
MOST_COLUMNS = 5_000  # after --columns and --exclude

MOST_LEVELS = 60  # beyond this, text is a label of the row, not a category
MOST_LEVELS_DECLARED = 300
FEW_LEVELS = 12

FEWEST_ROWS = 8
FEWEST_COLUMNS = 2


def check_size(rows: int, columns: int, most_columns: int = MOST_COLUMNS_READ) -> None:
    if columns > most_columns:
        raise UserError(
            f"The table has {shape(rows, columns)}; the limit is {most_columns:,} columns."
            " Use fewer, or transpose it if its variables are in rows."
        )
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise too_large(shape(rows, columns))


def too_large(size: str) -> UserError:
    return UserError(
        f"The table has {size}; the limits are {MOST_ROWS:,} rows and {MOST_CELLS:,} cells."
        " Use a random sample of the rows."
    )


def too_small(rows: int, columns: int, detail: str = "") -> UserError:
    return UserError(
        f"The table has {shape(rows, columns)} to learn from; a graph needs at least"
        f" {shape(FEWEST_ROWS, FEWEST_COLUMNS)}. {detail}".strip()
    )


def shape(rows: int, columns: int) -> str:
    return f"{counted(rows, 'row')} and {counted(columns, 'column')}"
