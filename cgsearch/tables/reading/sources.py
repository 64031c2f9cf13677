"""From a path, DataFrame or array to a sheet of cells. A file's first bytes, not its name, tell its format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array
from cgsearch.support.files import find_text
from cgsearch.tables.limits import check_size
from cgsearch.tables.reading.cells import Text, to_floats
from cgsearch.tables.reading.delimited import read_text
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.reading.unpacking import PARQUET, WORKBOOK, unpack

LARGEST_EXACT = 2**53  # larger whole numbers go as text, since as floats two identifiers might become one
SHEET_OF_BOOK = re.compile(r"(.*\.(?:xls[xmb]?|ods))#(.+)", re.IGNORECASE)
MARKUP = re.compile(r"\s*(\{\s*\"|\[\s*[\[{]|<(\?xml|!doctype|html|table))", re.IGNORECASE)
ENCODING_HELP = "give its encoding, as in --encoding cp1251, cp1250, gbk or shift_jis"


def read_sheet(data: Any, encoding: str | None = None) -> Sheet:
    if isinstance(data, str | PathLike):
        return _from_file(fspath(data), encoding)
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "fiub":
        check_size(*data.shape)
        columns = np.ma.filled(data.astype(float), np.nan) if np.ma.is_masked(data) else np.asarray(data)
        return Sheet(list(map(str, range(data.shape[1]))), list(columns.T), range(len(data)))
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "iloc"):
        return _from_arrow(pa.table(data))
    return _from_frame(data)


def _from_file(path: str, encoding: str | None) -> Sheet:
    match = SHEET_OF_BOOK.fullmatch(path)
    file, sheet = match.groups() if match and not Path(path).is_file() else (path, None)
    content = unpack(file)
    if content.startswith(WORKBOOK):
        from cgsearch.tables.reading.workbooks import read_workbook

        return read_workbook(content, sheet)
    if content.startswith(PARQUET):
        return _from_parquet(content, path)
    found = find_text(content, encoding)
    if not found and b"\0" not in content:
        raise UserError(f"{path} is not text in {encoding or 'UTF-8 or Windows-1252'}. Save it so, or {ENCODING_HELP}.")
    del content
    if not found or "\0" in found[0] or MARKUP.match(found[0]):
        raise UserError(f"{path} is not a table in CSV, Excel or Parquet. Save it as CSV in UTF-8.")
    read = read_text(found[0])
    if not (encoding or found[1].startswith("utf")):
        notice = f"The file is not Unicode, so assumed Windows-1252. If names look wrong, {ENCODING_HELP}."
        read.notices.insert(0, notice)
    return read


def _from_parquet(content: bytes, path: str) -> Sheet:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        sheet = _from_arrow(file.read())
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"Cannot read {path} as Parquet: {error}") from None
    return replace(sheet, rows=range(1, len(sheet.rows) + 1))


def _from_arrow(table: pa.Table) -> Sheet:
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


def _from_frame(data: Any) -> Sheet:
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
