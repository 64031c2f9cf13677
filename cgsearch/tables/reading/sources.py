"""From a path, DataFrame or array to a sheet of cells. A file's first bytes, not its name, tell its format."""

import re
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from cgsearch.errors import UserError
from cgsearch.support.files import find_text
from cgsearch.tables.limits import check_size
from cgsearch.tables.reading.delimited import read_text
from cgsearch.tables.reading.frames import from_arrow, from_frame
from cgsearch.tables.reading.sheet import Sheet
from cgsearch.tables.reading.unpacking import PARQUET, WORKBOOK, unpack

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
        return from_arrow(pa.table(data))
    return from_frame(data)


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
        sheet = from_arrow(file.read())
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"Cannot read {path} as Parquet: {error}") from None
    return replace(sheet, rows=range(1, len(sheet.rows) + 1))
