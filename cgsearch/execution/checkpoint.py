"""Keeps every answer of a search in a folder. A search is fixed by its answers, so a rerun replays to the same result.

`checkpoint.json` holds the format and a fingerprint of the search. `answers.jsonl` has a line `[key, answer]` for
each answer, where the key is a digest of the question.
"""

import inspect
import json
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from hashlib import blake2b
from pathlib import Path
from pickle import PicklingError
from typing import Any

import numpy as np
from pydantic import BaseModel

from cgsearch.errors import UserError
from cgsearch.execution.base import Executor, Problem
from cgsearch.execution.code import survey
from cgsearch.support.files import FilePath

FORMAT = 1
HEADER, ANSWERS = "checkpoint.json", "answers.jsonl"


class Journal:
    """The answers in a checkpoint folder. Raises `UserError` if the folder belongs to another search."""

    def __init__(self, folder: FilePath, problem: Problem, settings: Mapping[str, Any]) -> None:
        self.folder = Path(folder).expanduser()
        self.replayed = 0
        self._answers: dict[str, Any] = {}
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._claim(_fingerprint(problem, settings))
            self._file = (self.folder / ANSWERS).open("a+b", buffering=0)
            self._load()
        except OSError as error:
            raise UserError(f"Cannot keep a checkpoint in {folder}: {error.strerror}.") from None

    def through(
        self, topic: Hashable, questions: Sequence[Any], compute: Callable[[list[Any]], Iterable[Any]]
    ) -> Iterator[Any]:
        """The answers in order: those on file, and the rest from `compute(missing)`, for as long as it yields."""
        keys = [_digest(repr((topic, question)).encode()) for question in questions]
        fresh = iter(compute([asked for key, asked in zip(keys, questions, strict=True) if key not in self._answers]))
        for key in keys:
            if key in self._answers:
                self.replayed += 1
                yield self._answers[key]
            elif (answer := next(fresh, fresh)) is fresh:
                return
            else:
                self._write(key, answer)
                yield answer

    def close(self) -> None:
        self._file.close()

    def _write(self, key: str, answer: Any) -> None:
        line = json.dumps([key, answer], separators=(",", ":"), default=lambda array: array.tolist())
        try:
            self._file.write(f"{line}\n".encode())
        except OSError as error:
            raise UserError(f"Cannot write to the checkpoint in {self.folder}: {error.strerror}.") from None

    def _claim(self, ours: dict[str, Any]) -> None:
        header = self.folder / HEADER
        if not header.exists() and not (self.folder / ANSWERS).exists():
            draft = header.with_suffix(".draft")
            draft.write_text(json.dumps({"format": FORMAT, "search": ours}, indent=1))
            draft.replace(header)
        try:
            stored = json.loads(header.read_bytes())
            known, theirs = stored["format"] == FORMAT, dict(stored["search"])
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            known = False
        if not known:
            raise UserError(f"{header} is missing, damaged or not in checkpoint format {FORMAT}. Name another folder.")
        as_text = partial(json.dumps, sort_keys=True)  # NaN equals itself only as text
        if changed := [name for name in ours | theirs if as_text(ours.get(name)) != as_text(theirs.get(name))]:
            raise UserError(
                f"The checkpoint in {self.folder} is of another search: it differs in {', '.join(changed)}. "
                "Name another folder, or delete this one to start afresh."
            )

    def _load(self) -> None:
        line = b"\n"
        with (self.folder / ANSWERS).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a line that a crash tore is computed again
                    key, answer = json.loads(line)
                    self._answers[key] = list(map(_tuples, answer)) if isinstance(answer, list) else answer
        if not line.endswith(b"\n"):
            self._file.write(b"\n")


class Journalled:
    """An executor that answers from a journal where it can, and adds to it the answers of another executor."""

    def __init__(self, executor: Executor, journal: Journal) -> None:
        self._executor, self._journal = executor, journal

    def run(self, method: str, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        return self._journal.through((method, rows), questions, partial(self._executor.run, method, rows))

    def counts(self) -> Counter[str]:
        return Counter(replayed=self._journal.replayed) + self._executor.counts()


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _fingerprint(problem: Problem, settings: Mapping[str, Any]) -> dict[str, Any]:
    table, parts = problem.table, {"score": problem.score, "regressor": problem.regressor, **settings}
    columns = [_plain(table.column(node)) for node in range(table.size)]
    columns += [_plain([grouping.codes, grouping.traits]) for grouping in table.groupings]
    modules = {type(part).__module__ for part in parts.values() if isinstance(part, BaseModel)}
    packages = sorted({"cgsearch", "numpy", "scipy", *(module.partition(".")[0] for module in modules)})
    return {
        "data": _digest(repr((table.names, table.levels, columns)).encode()),
        "seed": problem.seed,
        **{name: _plain(value) for name, value in parts.items()},
        "versions": {package: code[0] for package, code in survey(packages).items()},
    }


def _plain(value: Any) -> Any:
    """Any setting as JSON data that is the same in every run. A `repr` can be cut short, or hold an address."""
    match value:
        case None | str() | int() | float():
            return value
        case np.ndarray() if value.dtype != object:
            return _digest(value.tobytes())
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
            return f"{value.__qualname__} {_digest(inspect.getsource(value).encode())}"
        return value.__qualname__
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "get_params"):  # scikit-learn
        return [_plain(type(value)), _plain(value.get_params(deep=False))]
    import joblib

    with suppress(PicklingError, TypeError):
        return joblib.hash(value)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()
