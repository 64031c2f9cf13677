"""Keeps every answer of a search in a folder. A search is fixed by its answers, so a rerun replays to the same result.

`checkpoint.json` holds the format and a fingerprint. `answers.jsonl` has a line `[check, [key, answer]]` for each
answer. The key is a digest of the question, and the check a digest of the fingerprint and the rest of the line.
"""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from cgsearch.errors import UserError, explaining
from cgsearch.execution.base import Executor, Method, Problem
from cgsearch.execution.fingerprint import digest, fingerprint
from cgsearch.support.files import FilePath
from cgsearch.support.writing import write_atomically

log = logging.getLogger(__name__)

FORMAT = 2
HEADER, ANSWERS = "checkpoint.json", "answers.jsonl"

_as_text = partial(json.dumps, sort_keys=True)  # NaN equals itself only as text


class Journal:
    """The answers in a checkpoint folder. Raises `UserError` if the folder belongs to another search."""

    def __init__(self, folder: FilePath, problem: Problem, settings: Mapping[str, Any]) -> None:
        self.folder = Path(folder).expanduser()
        self.replayed = 0
        self._answers: dict[str, Any] = {}
        ours = fingerprint(problem, settings)
        self._seal = digest(_as_text(ours).encode()).encode()
        with explaining(f"Cannot keep a checkpoint in {folder}"):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._claim(ours)
            self._file = (self.folder / ANSWERS).open("a+b", buffering=0)
            self._load()

    def through(
        self, topic: object, questions: Sequence[Any], compute: Callable[[list[Any]], Iterable[Any]]
    ) -> Iterator[Any]:
        """The answers in order: those on file, and the rest from `compute(missing)`, for as long as it yields."""
        heading = digest(repr(topic).encode())
        keys = [digest(repr((heading, question)).encode()) for question in questions]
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

    def _line(self, entry: bytes) -> bytes:
        return b'["%s",%s]' % (digest(self._seal + entry).encode(), entry)

    def _write(self, key: str, answer: Any) -> None:
        entry = json.dumps([key, answer], separators=(",", ":"), default=lambda array: array.tolist())
        with explaining(f"Cannot write to the checkpoint in {self.folder}"):
            self._file.write(self._line(entry.encode()) + b"\n")

    def _load(self) -> None:
        """A line that is torn or altered fails its check, so its answer is computed again."""
        line = b"\n"
        with (self.folder / ANSWERS).open("rb") as lines:
            for line in lines:
                entry = line.rstrip().partition(b",")[2][:-1]
                if self._line(entry) == line.rstrip():
                    key, answer = json.loads(entry)
                    self._answers[key] = list(map(_tuples, answer)) if isinstance(answer, list) else answer
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _claim(self, ours: dict[str, dict[str, Any]]) -> None:
        if (self.folder / HEADER).exists() or (self.folder / ANSWERS).exists():
            code, search = _read_header(self.folder / HEADER)
            if updated := _changed(ours["code"], code, among=ours["code"].keys() & code):
                self._set_aside(updated)
            elif changed := _changed(ours["search"], search, among=ours["search"] | search):
                raise UserError(
                    f"The checkpoint in {self.folder} is of another search: it differs in {changed}. "
                    "Name another folder, or delete this one to start afresh."
                )
        write_atomically(self.folder / HEADER, json.dumps({"format": FORMAT, **ours}, indent=1).encode())

    def _set_aside(self, updated: str) -> None:
        """Other code may ask, answer and fingerprint in other ways, so its files are kept but never read."""
        aside = next(path for number in count(1) if not (path := self.folder / f"stale-{number}").exists())
        aside.mkdir()
        for name in ANSWERS, HEADER:  # in this order, a crash leaves no answers without a header
            if (self.folder / name).exists():
                (self.folder / name).rename(aside / name)
        log.warning(
            f"The checkpoint was made with another version of {updated}, so its answers may be stale. "
            f"They are set aside in {aside}, which you may delete, and are computed again."
        )


class Journalled:
    """An executor that answers from a journal where it can, and adds to it the answers of another executor."""

    def __init__(self, executor: Executor, journal: Journal) -> None:
        self._executor, self._journal = executor, journal

    def run(self, method: Method, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        return self._journal.through((method, rows), questions, partial(self._executor.run, method, rows))

    def counts(self) -> Counter[str]:
        return Counter(replayed=self._journal.replayed) + self._executor.counts()


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _read_header(header: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The code and the search. Format 1 does not say which source wrote it, only that it is not this one."""
    try:
        stored = json.loads(header.read_bytes())
        if stored["format"] <= FORMAT:
            return {"cgsearch": None} if stored["format"] == 1 else dict(stored["code"]), dict(stored["search"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        raise UserError(f"{header} is missing or damaged. Name another folder.") from None
    raise UserError(
        f"{header} has format {stored['format']}, and this cgsearch reads up to {FORMAT}. Upgrade cgsearch."
    )


def _changed(ours: dict[str, Any], theirs: dict[str, Any], among: Iterable[str]) -> str:
    return ", ".join(name for name in sorted(among) if _as_text(ours.get(name)) != _as_text(theirs.get(name)))
