"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from cgsearch.errors import UserError, unknown
from cgsearch.tables.limits import FEWEST_COLUMNS, FEWEST_ROWS, MOST_BYTES, MOST_CELLS, check_size
from cgsearch.tables.reading.cells import as_text
from cgsearch.tables.reading.delimited import read_rows
from cgsearch.tables.reading.sheet import Sheet

EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<(?:\w+:)?c(?=\s)[^<>]*?\sr="([A-Z]+)(\d+)"[^<>]*(?<!/)>\s*<(?!/)')


def read_workbook(content: bytes, wanted: str | None) -> Sheet:
    """The sheet with this name, or else the first visible one that is large enough to be a table."""
    try:
        if content.startswith(b"PK"):
            _check_unpacked_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if wanted and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = [wanted] if wanted else visible or book.sheet_names
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = map(load, names)
        large = (sheet for sheet in sheets if sheet.height > FEWEST_ROWS and sheet.width >= FEWEST_COLUMNS)
        chosen = next(large, None) or load(names[0])
        check_size(chosen.height, chosen.width)
        rows = chosen.iter_rows() if chosen.height else ()
        sheet = read_rows([as_text(cell) for cell in row] for row in rows)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"This is no workbook that can be read ({error}). Save the table as .xlsx or .csv.") from None
    if len(names) == 1:
        return sheet
    notice = f"Read the sheet {chosen.name!r}, one of {len(names)}. Choose another as FILE#SHEET."
    return replace(sheet, notices=[notice, *sheet.notices])


def _check_unpacked_size(content: bytes) -> None:
    """A sheet is loaded as a full grid, so one stray cell far from the table can take all memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise UserError(f"Unpacked, the workbook is larger than the limit of {MOST_BYTES >> 20:,} MiB.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as stream:
                    extent = EXTENT.search(stream.read(4096))
                # The stated extent also covers empty cells with a format, which take no memory.
                if not extent or int(extent[2]) * _column_number(extent[1]) > MOST_CELLS:
                    check_size(*_filled_extent(archive.read(name)))


def _filled_extent(sheet: bytes) -> tuple[int, int]:
    rows, letters = 0, {b"A"}
    for cell in FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    return rows, max(map(_column_number, letters))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
