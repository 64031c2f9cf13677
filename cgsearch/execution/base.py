"""What an executor is, and the worker that every executor runs."""

import gc
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Family, Move, Structure
from cgsearch.models.regressors.base import Regressor
from cgsearch.models.workspace import DEFAULT_BUDGET, Cache, Workspace
from cgsearch.scores.base import Score
from cgsearch.support.arrays import read_only
from cgsearch.tables.table import Table

MOST_FAMILIES_NAMED = 10
LARGEST_REUSED = 31 * 2**20  # bytes


class Task(Protocol):
    """A piece of a search that is larger than one answer of the score."""

    graph: Structure
    """Its questions are about changes to this graph."""

    def __call__(self, worker: "Worker", rows: int, question: Any, /) -> Any: ...


Method = str | Task
"""The name of a method of the score, or a task."""


class Topic(NamedTuple):
    """Names a `shared` value."""

    rows: int
    function: Callable[..., Any]
    family: Family


News = list[tuple[Topic, Any]]


class WorkError(RuntimeError):
    """A score or regressor failed, or the processes that ran it died. The message says on what."""


@dataclass(frozen=True)
class Problem:
    """All that a worker needs to compute any term."""

    table: Table
    score: Score
    regressor: Regressor
    seed: int = 0
    cache_bytes: int = DEFAULT_BUDGET

    def describe(self, question: Any) -> str:
        """The parts at work and what they were asked, with the columns by name."""
        names = self.table.names
        named = [
            f"{names[node]!r} with {f'parents {[names[parent] for parent in parents]}' if parents else 'no parents'}"
            for node, parents in families_in(question)
        ]
        if len(named) > MOST_FAMILIES_NAMED:
            named[MOST_FAMILIES_NAMED:] = [f"and {len(named) - MOST_FAMILIES_NAMED} more"]
        score, regressor = (getattr(part, "name", type(part).__name__) for part in (self.score, self.regressor))
        return f"{'; '.join(named) or f'the term {question!r}'} (score {score!r}, regressor {regressor!r})"


def families_in(question: Any) -> list[Family]:
    """The families inside a term or graph, however deep. A move stands for its ends."""
    if isinstance(question, Family):
        return [question]
    if isinstance(question, Move):
        return [Family(question.a, ()), Family(question.b, ())]
    if isinstance(question, Structure):
        return list(map(question.family, range(question.size)))
    return [family for part in question for family in families_in(part)] if isinstance(question, tuple) else []


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """A search makes millions of tuples and no cycles, so the garbage collector would walk them in vain."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and 200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Worker:
    """Calls the score's methods, with a cache of its own."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cache = Cache(problem.cache_bytes)
        self.notes: dict[Any, Any] = {}
        """What tasks keep from one to the next."""
        self._workspaces: dict[int, Workspace] = {}
        # Once it has freed a block this large, glibc reuses smaller ones. Else each fit pays to map its arrays anew.
        np.empty(LARGEST_REUSED, np.uint8)

    def workspace(self, rows: int) -> Workspace:
        """The workspace of the table's first rows."""
        if rows not in self._workspaces:
            # Sums round by the layout in memory, which pickling can change. So every worker lays its rows out alike.
            table = self.problem.table.take(slice(rows))
            table = replace(table, values=read_only(table.values))
            self._workspaces[rows] = Workspace(table, self.problem.regressor, self.problem.seed, self.cache)
        return self._workspaces[rows]

    def answer(self, method: Method, rows: int, question: Any) -> Any:
        if not isinstance(method, str):
            return method(self, rows, question)
        try:
            return getattr(self.problem.score, method)(self.workspace(rows), question)
        except UserError as error:
            raise UserError(f"{error} This came up at {self.problem.describe(question)}.") from error
        except Exception as error:
            raise WorkError(f"Could not score {self.problem.describe(question)}: {error!r}") from error

    def run(self, method: Method, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        return (self.answer(method, rows, question) for question in questions)

    def new_topics(self) -> Iterator[Topic]:
        """The `shared` values that it has computed since it was last asked."""
        for rows, work in self._workspaces.items():
            while work.news:
                yield Topic(rows, *work.news.pop())

    def tell(self, topics: Iterable[Topic]) -> News:
        """Those that it still holds."""
        return [(topic, value) for topic in topics if (value := self.cache.get(self._key(topic))) is not None]

    def hear(self, news: News) -> None:
        for topic, value in news:
            if self.cache.get(key := self._key(topic)) is None:
                self.cache.put(key, deepcopy(value))  # or it would pin Ray's object store

    def _key(self, topic: Topic) -> Hashable:
        return self.workspace(topic.rows).key(topic.function, topic.family)

    def counts(self) -> Counter[str]:
        return self.cache.counts.copy()


class Executor(Protocol):
    """Knows where work runs. Answers are plain numbers and lists, and never depend on where they were computed."""

    def run(self, method: Method, rows: int, questions: Sequence[Any]) -> Iterable[Any]:
        """`Worker.answer` for each question, in order.

        The answers may come lazily, so that a caller who runs out of time can drop the rest of a long batch.
        """

    def counts(self) -> Counter[str]:
        """Fits and cache hits so far."""
