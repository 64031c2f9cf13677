"""Writing a result to a file, in the format that the extension names."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile

from cgsearch.errors import UserError
from cgsearch.files import FilePath
from cgsearch.output import exports
from cgsearch.output.record import Record

TEXT_FORMATS: dict[str, Callable[[Record], str]] = {
    ".csv": exports.to_csv,
    ".dot": exports.to_dot,
    ".graphml": exports.to_graphml,
    ".gml": exports.to_gml,
    ".dagitty": exports.to_dagitty,
}
EXTENSIONS = (".json", ".html", ".svg", ".png", *TEXT_FORMATS)


def check_paths(paths: Iterable[FilePath], inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of the input files."""
    sources = {_identity(source) for source in inputs if source} - {None}
    for path in paths:
        file = _destination(path)
        if _identity(file) in sources:
            raise UserError(f"Cannot write {path}: it is an input of this run. Choose another name.")
        with _explained(path):
            TemporaryFile(dir=file.parent).close()


def save(record: Record, path: FilePath, magnified: bool = False) -> None:
    write_atomically(_destination(path), render(record, Path(path).suffix.lower(), magnified))


def render(record: Record, extension: str, magnified: bool = False) -> bytes:
    if extension == ".json":
        return _to_json(record).encode()
    if extension in TEXT_FORMATS:
        return TEXT_FORMATS[extension](record).encode()
    # Drawing needs libraries that take longer to import than a small search takes to run.
    from cgsearch.output.report import to_html
    from cgsearch.output.scene import compose
    from cgsearch.output.svg import to_svg

    scene = compose(record, magnified)
    if extension == ".png":
        from cgsearch.output.png import to_png

        return to_png(scene)
    return (to_html(record, scene) if extension == ".html" else to_svg(scene)).encode()


def write_atomically(file: Path, content: bytes) -> None:
    """Write a draft beside the file and rename it, so that a crash leaves the old file or the new one, whole."""
    draft = file.with_name(f".{token_hex(8)}.tmp")
    with _explained(file):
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


def _to_json(record: Record) -> str:
    """One line for each field, and for each item of a list of objects: easy to read and to compare, yet small."""

    def lines(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n  " + ",\n  ".join(map(lines, value)) + "\n ]"
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    fields = json.loads(record.model_dump_json())
    return "{\n" + ",\n".join(f' "{name}": {lines(value)}' for name, value in fields.items()) + "\n}\n"


def _destination(path: FilePath) -> Path:
    """The file that a path leads to, if it may take a result."""
    if Path(path).suffix.lower() not in EXTENSIONS:
        raise UserError(f"Cannot write {path}: its extension picks the format, so use one of {', '.join(EXTENSIONS)}.")
    with _explained(path):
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


@contextmanager
def _explained(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
