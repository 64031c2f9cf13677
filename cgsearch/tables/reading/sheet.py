"""Named columns of cells as a source holds them, before we decide what they are."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from cgsearch.support.arrays import Array
from cgsearch.tables.reading.cells import Text, decimal_mark

UNNAMED = "", "Unnamed: 0"  # how R and pandas head a column of row labels


@dataclass(frozen=True, eq=False)
class Sheet:
    names: list[str]
    cells: list[Array | Text]
    """For each column, numbers or text."""
    rows: Array | range
    """What the user would call each row: its number in the file, or its label or position in Python."""
    categorical: frozenset[str] = frozenset()
    """The columns that the source declares to be categories."""
    delimiter: str = ""
    notices: list[str] = field(default_factory=list)

    def take(self, rows: Array) -> Self:
        return replace(self, cells=[cells.take(rows) for cells in self.cells], rows=np.asarray(self.rows)[rows])

    @cached_property
    def decimal_mark(self) -> str | None:
        """The decimal mark of all columns that show one, if they agree."""
        marks = {decimal_mark(cells) for cells in self.cells if not isinstance(cells, np.ndarray)} - {None, "?"}
        return marks.pop() if len(marks) == 1 else None
