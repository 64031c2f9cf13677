"""The bytes of a file, unpacked a block at a time, so that one past the limits is refused before it fills memory."""

import gzip
import io
import zlib
from collections.abc import Iterator

from cgsearch.errors import UserError
from cgsearch.support.files import read_bytes
from cgsearch.tables.limits import LONGEST_LINE, MOST_BYTES, MOST_CELLS, MOST_ROWS, too_large

WORKBOOK, PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1\x15"
BLOCK = 2**20
SLACK = 2  # a line end or a comma need not start a row or a cell; the exact limits are checked later


def unpack(path: str) -> bytes:
    content = read_bytes(path, MOST_BYTES)
    if not content.startswith(b"\x1f\x8b"):
        for _ in _blocks(io.BytesIO(content), path):
            pass
        return content
    unpacked = io.BytesIO()
    try:
        unpacked.writelines(_blocks(gzip.GzipFile(fileobj=io.BytesIO(content)), path))
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot unpack {path}: {error}.") from None
    return unpacked.getvalue()


def _blocks(stream: io.BufferedIOBase, path: str) -> Iterator[bytes]:
    size = rows = cells = line = 0
    block = stream.read(BLOCK)
    is_text = not block.startswith((*WORKBOOK, PARQUET))
    while block:
        if (size := size + len(block)) > MOST_BYTES:
            raise UserError(f"Unpacked, {path} is larger than the limit of {MOST_BYTES >> 20:,} MiB.")
        if is_text:
            ends = max(block.count(b"\n"), block.count(b"\r"))
            rows, line = rows + ends, 0 if ends else line + len(block)
            cells += len(block) - len(block.translate(None, b",;|\t")) or len(block.split())
            if line > LONGEST_LINE:
                raise UserError(f"Row {rows + 1:,} of {path} is longer than the limit of {LONGEST_LINE >> 20} MiB.")
            if rows > SLACK * MOST_ROWS or cells > SLACK * MOST_CELLS:
                raise too_large(f"over {rows:,} rows and {cells:,} cells")
        yield block
        block = stream.read(BLOCK)
