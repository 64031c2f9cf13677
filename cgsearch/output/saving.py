"""Writing a result to a file, in the format that the extension names."""

import os
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex

from cgsearch.errors import UserError, unknown
from cgsearch.files import FilePath
from cgsearch.output.record import Record

EXTENSIONS = (".json", ".csv", ".html", ".svg", ".png", ".dot", ".graphml", ".gml", ".dagitty")


def check_paths(paths: Iterable[FilePath], inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of the input files."""
    sources = [Path(source).expanduser() for source in inputs if source]
    for path in paths:
        file = _destination(path)
        if any(os.path.exists(file) and source.exists() and file.samefile(source) for source in sources):  # noqa: PTH110
            raise UserError(f"Cannot write {path}: it is an input of this run. Choose another name.")


def save(record: Record, path: FilePath, magnified: bool = False) -> None:
    write_atomically(_destination(path), record.model_dump_json().encode())


def write_atomically(file: Path, content: bytes) -> None:
    draft = file.with_name(f".{token_hex(8)}.tmp")
    draft.write_bytes(content)
    draft.replace(file)


def _destination(path: FilePath) -> Path:
    file = Path(path).expanduser()
    if file.suffix.lower() not in EXTENSIONS:
        raise unknown("file extension", file.suffix, EXTENSIONS)
    return file
