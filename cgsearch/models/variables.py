"""Between a column's own units and labels, and the numbers that a model works on."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cgsearch.errors import UserError, unknown
from cgsearch.support.arrays import Array
from cgsearch.tables.columns.column import NUMBER
from cgsearch.tables.columns.kinds import folded, read_column
from cgsearch.tables.reading.cells import MISSING
from cgsearch.tables.reading.frames import from_frame

if TYPE_CHECKING:
    import pandas as pd

TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Variable:
    name: str
    levels: tuple[str, ...] = ()
    """A category's labels."""
    exponent: int = 0
    """The user's numbers are the model's times 2 to this power."""
    whole: bool = False
    """Whether they are all whole."""
    span: tuple[float, float] | None = None
    """The model's least and greatest number in the table."""

    @classmethod
    def of(cls, name: str, levels: tuple[str, ...], exponent: int, column: Array) -> Self:
        span = float(column.min()), float(column.max())
        return cls(name, levels, exponent, bool((column == column.round()).all()), span)

    def cautions(self, values: Iterable[Any]) -> list[str]:
        """A sentence for each of these numbers of the model that lies outside the table."""
        low, high = np.ldexp(self.span or (-np.inf, np.inf), self.exponent)
        return [
            f"{self.name} = {value:g} is beyond the data ({low:g} to {high:g}), so this is an extrapolation."
            for value in np.ldexp(list(values), self.exponent)
            if not low <= value <= high
        ]

    def read(self, cells: "pd.Series") -> Array:
        """A column as a table may hold it, such as with units or marks for blanks. Those become NaN."""
        if not self.levels:
            return np.ldexp(read_column(from_frame(cells), 0, self.name, NUMBER).values, -self.exponent)
        seen = (cells.notna() & ~cells.astype(str).str.strip().isin(MISSING - {*self.levels})).to_numpy()
        values = np.full(len(cells), np.nan)
        values[seen] = self.encode(cells[seen])
        return values

    def encode(self, values: Iterable[Any]) -> Array:
        import pandas as pd

        cells = pd.Series(values)
        if cells.isna().any():
            raise UserError(f"The column {self.name!r} has a blank.")
        if self.levels:
            places, distinct = pd.factorize(cells)
            return np.array([self._code(value) for value in distinct], float)[places]
        numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float)
        if not (finite := np.isfinite(numbers)).all():
            raise UserError(f"The column {self.name!r} holds numbers, and {str(cells[~finite].iloc[0])!r} is none.")
        return np.ldexp(numbers, -self.exponent)

    def decode(self, values: Array) -> Array:
        """Labels that are all numbers, or True and False, come back as such."""
        if not self.levels:
            return np.ldexp(values.round() + 0.0 if self.whole else values, self.exponent)
        labels, meanings = np.array(self.levels, object), [_meaning(level) for level in self.levels]
        if {level.casefold() for level in self.levels} == TRUTHS.keys():
            labels = np.array(meanings, bool)
        elif all(
            isinstance(meaning, float) and f"{meaning:.15g}" == level
            for meaning, level in zip(meanings, self.levels, strict=True)
        ):
            labels = np.array(meanings, int if all(float(meaning).is_integer() for meaning in meanings) else float)
        return labels[values.astype(np.intp)]

    def _code(self, value: Any) -> int:
        if (text := str(value).strip()) in self.levels:
            return self.levels.index(text)
        if (meaning := _meaning(text)) in (meanings := [_meaning(level) for level in self.levels]):
            return meanings.index(meaning)
        raise unknown(f"value of {self.name!r},", text, self.levels)


def _meaning(text: str) -> float | str:
    """The same for 1, 1.0 and True, and for Male and MALE."""
    with suppress(ValueError):
        return float(text)
    return TRUTHS.get(text.casefold(), folded(text))
