"""Reading a user's file, with a clear error for each way in which that can fail."""

from math import inf
from os import PathLike
from pathlib import Path

from charset_normalizer import from_bytes

from cgsearch.errors import UserError

FilePath = str | PathLike[str]

# The first that fits wins. A table has too little prose for the detector to tell more encodings apart.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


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
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=inf)
    if not matches:
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return str(min(matches, key=lambda match: ENCODINGS.index(match.encoding)))
