"""From a path, DataFrame or array to a sheet of cells. A file's first bytes, not its name, tell its format."""

import gzip
import io
import re
import zlib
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
from cgsearch.support.files import decode, read_bytes
from cgsearch.tables.limits import MOST_BYTES, check_size
from cgsearch.tables.reading.cells import Text, to_floats
from cgsearch.tables.reading.delimited import read_text
from cgsearch.tables.reading.sheet import Sheet

LARGEST_EXACT = 2**53  # larger whole numbers go as text, since as floats two identifiers might become one
SHEET_OF_BOOK = re.compile(r"(.*\.(?:xls[xmb]?|ods))#(.+)", re.IGNORECASE)


def read_sheet(data: Any) -> Sheet:
    if isinstance(data, str | PathLike):
        return _from_file(fspath(data))
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "fiub":
        check_size(*data.shape)
        columns = np.ma.filled(data.astype(float), np.nan) if np.ma.is_masked(data) else np.asarray(data)
        return Sheet(list(map(str, range(data.shape[1]))), list(columns.T), range(len(data)))
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "iloc"):
        return _from_arrow(pa.table(data))
    return _from_frame(data)


def _from_file(path: str) -> Sheet:
    match = SHEET_OF_BOOK.fullmatch(path)
    file, sheet = match.groups() if match and not Path(path).is_file() else (path, None)
    content = read_bytes(file, MOST_BYTES)
    if content.startswith(b"\x1f\x8b"):
        content = _unzip(content, path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from cgsearch.tables.reading.workbooks import read_workbook

        return read_workbook(content, sheet)
    if content.startswith(b"PAR1\x15"):
        return _from_parquet(content, path)
    no_table = UserError(f"{path} is not a table in CSV, Excel or Parquet. Save it as CSV in UTF-8.")
    try:
        text = decode(content, path)
    except UserError:
        raise no_table from None
    del content
    if "\0" in text or re.match(r"\s*(\{\s*\"|\[\s*[\[{]|<(\?xml|!doctype|html|table))", text, re.IGNORECASE):
        raise no_table
    return read_text(text)


def _unzip(content: bytes, path: str) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot unpack {path}: {error}.") from None
    if len(content) > MOST_BYTES:
        raise UserError(f"Unpacked, {path} is larger than the limit of {MOST_BYTES >> 20:,} MiB.")
    return content


def _from_parquet(content: bytes, path: str) -> Sheet:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"Cannot read {path} as Parquet: {error}") from None
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    sheet = _from_arrow(table.drop_columns([name for name in index if isinstance(name, str)]))
    return replace(sheet, rows=range(1, table.num_rows + 1))


def _from_arrow(table: pa.Table) -> Sheet:
    check_size(table.num_rows, table.num_columns)
    categorical = frozenset(field.name for field in table.schema if pa.types.is_dictionary(field.type))
    cells = [_arrow_cells(column.combine_chunks()) for column in table.columns]
    return Sheet(table.column_names, cells, range(table.num_rows), categorical)


def _arrow_cells(column: Any) -> Array | Text:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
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
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    try:
        cells = pa.array(column.astype(str), pa.string(), from_pandas=True)
    except UnicodeError as error:
        raise UserError(f"The column {column.name!r} holds something that is not text: {error}.") from None
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return pc.if_else(column.isna().to_numpy(), None, cells)
