"""Reading a user's file, with a clear error for each way in which that can fail."""

from contextlib import suppress
from os import PathLike
from pathlib import Path

import chardet

from cgsearch.errors import UserError

FilePath = str | PathLike[str]

# A table has too little prose for the detector to tell more encodings apart.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


def read_bytes(path: FilePath, limit: int) -> bytes:
    """All that a file or pipe holds, unless that is over `limit` bytes."""
    file = Path(path).expanduser()
    try:
        with file.open("rb") as stream:
            size = file.stat().st_size
            content = stream.read(size or limit + 1) if size <= limit else b""
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if max(size, len(content)) > limit:
        raise UserError(f"{path} is larger than the limit of {limit >> 20:,} MiB.")
    return content


def decode(content: bytes, path: FilePath) -> str:
    """The text in these bytes, without a byte order mark."""
    if encoding := chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]:
        with suppress(UnicodeError):
            return content.decode(encoding)
    raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
