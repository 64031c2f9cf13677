"""Reading a user's file, with a clear error for each way in which that can fail."""

import codecs
import logging
from os import PathLike
from pathlib import Path

from cgsearch.errors import UserError, explaining

FilePath = str | PathLike[str]

# Detectors cannot tell code pages apart on a header, and some take valid UTF-8 for one. So these are tried in turn.
ENCODINGS = ["utf-8", "cp1252"]

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # we report a failure ourselves


def read_bytes(path: FilePath, limit: int) -> bytes:
    """All that a file or pipe holds, unless that is over `limit` bytes."""
    file = Path(path).expanduser()
    with explaining(f"Cannot read {path}"), file.open("rb") as stream:
        size = file.stat().st_size
        content = stream.read(size or limit + 1) if size <= limit else b""
    if max(size, len(content)) > limit:
        raise UserError(f"{path} is larger than the limit of {limit >> 20:,} MiB.")
    return content


def decode(content: bytes, path: FilePath) -> str:
    """The text in these bytes, without a byte order mark."""
    if not (found := find_text(content)):
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return found[0]


def find_text(content: bytes, encoding: str | None = None) -> tuple[str, str] | None:
    """The text and its encoding: that of a byte order mark, or else the one given, or else one of `ENCODINGS`."""
    from bs4.dammit import UnicodeDammit

    try:
        allowed = [codecs.lookup(encoding).name] if encoding else ENCODINGS
    except (LookupError, ValueError):
        raise UserError(f"There is no encoding {encoding!r}. Give one such as cp1251, gbk or shift_jis.") from None
    read = UnicodeDammit(content, user_encodings=allowed)
    used = read.original_encoding or ""
    if used not in ([read.detector.sniffed_encoding] if read.detector.sniffed_encoding else allowed):
        return None
    return None if read.unicode_markup and read.contains_replacement_characters else (read.unicode_markup or "", used)
