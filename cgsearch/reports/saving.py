"""Writing a result to a file, in the format that the extension names."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from cgsearch.errors import UserError
from cgsearch.inference.record import Record
from cgsearch.inference.result_file import to_json
from cgsearch.reports import dagitty, dowhy, exports, frames
from cgsearch.reports.focus import WHOLE, Focus
from cgsearch.support.files import FilePath
from cgsearch.support.writing import check_writable, write_atomically

log = logging.getLogger(__name__)

LISTS: dict[str, Callable[[Record], str]] = {".csv": frames.to_csv, ".graphml": exports.to_graphml}
MODELS: dict[str, Callable[[Record], str]] = {".gml": dowhy.to_gml, ".dagitty": dagitty.to_dagitty}
EXTENSIONS = (".json", ".html", ".svg", ".png", ".dot", *LISTS, *MODELS)


def check_paths(paths: Iterable[FilePath], inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse, before any work, a path that names no format, cannot be written or is one of the input files."""
    inputs = list(inputs)
    for path in paths:
        _extension(path)
        check_writable(path, inputs)


def save(record: Record, path: FilePath, magnified: bool = False, focus: Focus = WHOLE) -> None:
    write_atomically(path, render(record, _extension(path), magnified, focus))


def render(record: Record, extension: str, magnified: bool = False, focus: Focus = WHOLE) -> bytes:
    if extension == ".json":
        return to_json(record).encode()
    focus.check(record)
    if extension in MODELS:
        if focus:
            log.warning("The %s file holds every edge, since a missing one would claim an independence.", extension)
        return MODELS[extension](record).encode()
    if extension in LISTS:
        return LISTS[extension](focus.narrow(record)).encode()
    if extension == ".dot":
        return exports.to_dot(focus.narrow(record.unfolded())).encode()
    # Drawing needs libraries that take longer to import than a small search takes to run.
    from cgsearch.reports.page.report import to_html
    from cgsearch.reports.pictures.scene import compose
    from cgsearch.reports.pictures.svg import to_svg

    if extension == ".html":
        return to_html(record, compose(record, magnified), focus).encode()
    scene = compose(record, magnified, focus)
    if extension == ".png":
        from cgsearch.reports.pictures.png import to_png

        return to_png(scene)
    return to_svg(scene).encode()


def _extension(path: FilePath) -> str:
    if (extension := Path(path).suffix.lower()) not in EXTENSIONS:
        raise UserError(f"Cannot write {path}: its extension picks the format, so use one of {', '.join(EXTENSIONS)}.")
    return extension
