"""Checks a method's options so as to tell which line of the file is at fault."""

from typing import Any

from cgsearch.errors import UserError
from cgsearch.registry.catalogue import KINDS
from cgsearch.settings import Settings
from cgsearch.studies.spec.faults import Fault, at

NOT_FOR_A_METHOD = {
    "seed": "List the seeds under the file's key 'seeds'.",
    "ray": "The file's key 'ray' spreads whole runs.",
    "checkpoint": "An experiment resumes by itself.",
    "progress": "The progress bar counts whole runs.",
}


def refuse_run_options(options: dict[str, Any]) -> None:
    for key in options.keys() & NOT_FOR_A_METHOD:
        raise Fault(f"A method takes no {key!r}. {NOT_FOR_A_METHOD[key]}", key)


def checked_settings(options: dict[str, Any]) -> Settings:
    """Checks the parts one setting at a time first, to tell which line is at fault."""
    with at("preset"):
        preset = {"preset": Settings.of(preset=options.get("preset")).preset}
    for kind in KINDS:
        part = options.get(kind)
        if fault := _complaint(**preset, **{kind: part}):
            given = part if isinstance(part, dict) else {}
            name = {"name": given["name"]} if "name" in given else {}
            keys = [key for key in (*name, *given) if _complaint(**preset, **{kind: name | {key: given[key]}}) == fault]
            raise Fault(fault, kind, *keys[:1])
    return Settings.of(**options)


def _complaint(**options: Any) -> str | None:
    try:
        Settings.of(**options)
    except UserError as error:
        return str(error)
    return None
