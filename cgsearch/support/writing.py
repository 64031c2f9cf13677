"""Writing a user's file whole or not at all, with a clear error for each way in which that can fail."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile

from cgsearch.errors import UserError, explaining
from cgsearch.support.files import FilePath


def check_writable(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the input files."""
    file = _destination(path)
    if _identity(file) in {_identity(source) for source in inputs if source} - {None}:
        raise UserError(f"Cannot write {path}: it is an input of this run. Choose another name.")
    with explaining(f"Cannot write {path}"):
        TemporaryFile(dir=file.parent).close()


def check_outputs(
    paths: Iterable[FilePath], extensions: tuple[str, ...], inputs: Iterable[FilePath | None] = ()
) -> None:
    """Refuse, before any work, a path that lacks one of these extensions or that `check_writable` refuses."""
    for path in paths:
        if Path(path).suffix.lower() not in extensions:
            raise UserError(f"Cannot write {path}: its name must end in {' or '.join(extensions)}.")
        check_writable(path, inputs)


def write_atomically(path: FilePath, content: bytes) -> None:
    """Write a draft beside the file and rename it, so that a crash leaves the old file or the new one, whole."""
    file = _destination(path)
    draft = file.with_name(f".{token_hex(8)}.tmp")
    with explaining(f"Cannot write {path}"):
        try:
            with draft.open("xb") as stream:
                if file.exists():
                    shutil.copymode(file, draft)  # a private file stays private
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def _destination(path: FilePath) -> Path:
    """The file that a path leads to, if it may be written."""
    with explaining(f"Cannot write {path}"):
        file = Path(os.path.realpath(Path(path).expanduser()))
        if not file.parent.is_dir():
            raise UserError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
        if file.exists() and not file.is_file():
            raise UserError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if file.exists() and not os.access(file, os.W_OK):
            raise UserError(f"Cannot write {path}: it is read-only.")
    return file


def _identity(path: FilePath) -> tuple[int, int] | None:
    """What all names of one file share, links included. None if there is no such file."""
    try:
        status = Path(path).expanduser().stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
