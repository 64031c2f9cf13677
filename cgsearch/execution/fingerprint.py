"""What a search's answers depend on, as JSON data that is the same in every run."""

import inspect
import json
import re
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import blake2b
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from pickle import PicklingError
from typing import Any

import numpy as np
from pydantic import BaseModel

from cgsearch.execution.base import Problem
from cgsearch.execution.code import survey

LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn")


def fingerprint(problem: Problem, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The `search` that was asked for, and the `code` that runs it. Searches compare only under the same code."""
    parts = {"score": problem.score, "regressor": problem.regressor, **settings}
    packages = {type(part).__module__.partition(".")[0] for part in parts.values() if isinstance(part, BaseModel)}
    # A script is edited between runs, if only for its time limit. Its parts are known by their classes' source.
    packages = {"cgsearch", *packages} - {"__main__"}
    return {
        "code": {name: version(name) for name in LIBRARIES} | {name: edition(name) for name in sorted(packages)},
        "search": {
            "data": digest(json.dumps(_plain(problem.table)).encode()),
            "seed": problem.seed,
            **{name: _plain(value) for name, value in parts.items()},
        },
    }


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


@cache
def edition(package: str) -> str:
    """The version, and a digest of all the source, which changes more often."""
    if isinstance(found := survey([package])[package], str):  # code that was never imported from a file
        return found
    files = sorted(file for folder in getattr(import_module(package), "__path__", ()) for file in _modules_in(folder))
    source = b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return f"{found[0]} {digest(source) if files else found[1]}"


def _modules_in(folder: str) -> list[Path]:
    return [file for file in Path(folder).rglob("*.py") if file.is_file()]  # an editor's lock may be a dead link


def _plain(value: Any) -> Any:
    """Any setting as JSON data that is the same in every run. A `repr` can be cut short, or hold an address."""
    match value:
        case None | str() | int() | float():
            return value
        case np.ndarray() if value.dtype != object:
            return digest(value.tobytes())
        case Mapping():
            return {str(key): _plain(value[key]) for key in sorted(value, key=str)}
        case Set():
            return sorted(map(_plain, value), key=str)
        case list() | tuple():
            return list(map(_plain, value))
        case BaseModel():
            return [_plain(type(value)), _plain(dict(value))]
    if inspect.isclass(value) or inspect.isfunction(value):
        with suppress(OSError, TypeError):  # code typed at a prompt has no source
            return f"{value.__qualname__} {digest(inspect.getsource(value).encode())}"
        return value.__qualname__
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "get_params"):  # scikit-learn
        return [_plain(type(value)), _plain(value.get_params(deep=False))]
    import joblib

    with suppress(PicklingError, TypeError):
        return joblib.hash(value)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
