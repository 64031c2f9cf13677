"""Tables whose columns already have types: those of Arrow, and DataFrames."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array
from cgsearch.tables.limits import check_size
from cgsearch.tables.reading.cells import Text, to_floats
from cgsearch.tables.reading.sheet import Sheet

LARGEST_EXACT = 2**53  # larger whole numbers go as text, since as floats two identifiers might become one


def from_arrow(table: pa.Table) -> Sheet:
    check_size(table.num_rows, table.num_columns)
    # Parquet has no type for a category of numbers or for a period, so pandas notes them beside the data.
    noted = table.schema.pandas_metadata or {}
    notes = {note.get("field_name"): note for note in noted.get("columns", [])}
    index = noted.get("index_columns", [])
    table = table.select([place for place, name in enumerate(table.column_names) if name not in index])
    cells, categorical = [], set()
    for field, column in zip(table.schema, table.columns, strict=True):
        note = notes.get(field.name, {})
        if pa.types.is_dictionary(field.type) or note.get("pandas_type") == "categorical":
            categorical.add(field.name)
        is_period = str(note.get("numpy_type")).startswith("period[")
        cells.append(_period_cells(column, note["numpy_type"]) if is_period else _arrow_cells(column))
    return Sheet(table.column_names, cells, range(table.num_rows), frozenset(categorical))


def _period_cells(column: Any, dtype: str) -> Text:
    import pandas as pd

    return _frame_cells(pd.Series(pd.api.types.pandas_dtype(dtype).__from_arrow__(column)))


def _arrow_cells(column: Any) -> Array | Text:
    if pa.types.is_dictionary(column.type):
        if pa.types.is_string_view(column.type.value_type):  # as Polars has them; Arrow cannot decode these
            column = column.cast(pa.dictionary(column.type.index_type, pa.string()))
        column = column.cast(column.type.value_type)
    column = column.combine_chunks()
    if pa.types.is_duration(column.type):
        column = column.cast(pa.int64())
    is_exact = pa.types.is_integer(column.type) and (pc.max(column).as_py() or 0) <= LARGEST_EXACT
    if is_exact or pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return to_floats(column)
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, records and bytes
        return pa.array([cell if cell is None else str(cell) for cell in column.to_pylist()], pa.string())


def from_frame(data: Any) -> Sheet:
    import pandas as pd

    if not isinstance(data, pd.DataFrame | pd.Series | np.ndarray | Mapping | list | tuple):
        raise UserError(f"The data must be a DataFrame, a 2-D array or a path, not a {type(data).__name__}.")
    try:
        frame = pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise UserError(f"The data are not a table of rows and columns: {error}") from None
    check_size(*frame.shape)
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [column for _, column in frame.items()]
    categorical = frozenset(name for name, column in zip(names, columns, strict=True) if column.dtype == "category")
    return Sheet(names, list(map(_frame_cells, columns)), frame.index.to_numpy(), categorical)


def _frame_cells(column: Any) -> Array | Text:
    if column.dtype.kind == "f" or (column.dtype.kind in "iu" and not column.gt(LARGEST_EXACT).any()):
        return column.to_numpy(float, na_value=np.nan)
    if str(column.dtype).startswith("period["):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    try:
        cells = pa.array(column.astype(str), pa.string(), from_pandas=True)
    except UnicodeError as error:
        raise UserError(f"The column {column.name!r} holds something that is not text: {error}.") from None
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return pc.if_else(column.isna().to_numpy(), None, cells)
