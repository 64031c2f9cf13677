"""How to read a table. Python, the command line and experiment files all take these options."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Name = Annotated[str, BeforeValidator(str)]  # an array's columns, or years in YAML, come as numbers
Names = Annotated[list[Name], BeforeValidator(lambda names: [names] if isinstance(names, str | int | float) else names)]


class TableOptions(BaseModel):
    """The options of `prepare`."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    columns: Names | None = None
    """Use only these columns."""
    exclude: Names | None = None
    """Leave out these columns."""
    types: dict[Name, str] | None = None
    """For each column named, "number" or "category", in place of the type that its values suggest."""
    groups: Names | None = None
    """The columns that label groups of rows, in place of those found. With an empty list, rows are independent."""
    regime: Name | None = None
    """The column that says under which conditions a row was taken."""
    targets: dict[Name, Names] | Path | None = None
    """The columns that each regime is known to act on, or a CSV file with the columns regime and target."""
    time: Name | None = None
    """The column that tells the time, in place of the one found. With "none", the rows are not a series."""
    lags: int | None = Field(None, ge=0, le=100)
    """The longest lag of a series, in steps. By default it is chosen from the data."""
    weights: Name | None = None
    """The column that says how many cases each row stands for."""
    missing: Names | None = None
    """More marks for a missing cell, such as -1 or "refused"."""
    blanks: Literal["fill", "drop"] | None = None
    """What to do with missing cells: fill them, which is the default, or drop their rows."""
    encoding: str | None = None
    """The encoding of a text file, such as cp1251. The default is Unicode, or else cp1252."""

    def table_options(self) -> dict[str, Any]:
        """Those of these options that were given, for `prepare`. A subclass's own are left out."""
        return self.model_dump(include=set(TableOptions.model_fields), exclude_none=True)
