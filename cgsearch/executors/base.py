"""What an executor is, and the worker that every executor runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cgsearch.regressors.base import Regressor
from cgsearch.scores.base import Score
from cgsearch.table import Table
from cgsearch.workspace import DEFAULT_BUDGET, Cache, Workspace


@dataclass(frozen=True)
class Problem:
    """All that a worker needs to compute any term."""

    table: Table
    score: Score
    regressor: Regressor
    seed: int = 0
    cache_bytes: int = DEFAULT_BUDGET


class Worker:
    """Calls the score's methods, with a cache of its own."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cache = Cache(problem.cache_bytes)
        self._workspaces: dict[int, Workspace] = {}

    def workspace(self, rows: int) -> Workspace:
        """The workspace of the table's first rows."""
        if rows not in self._workspaces:
            table = self.problem.table.take(slice(rows))
            self._workspaces.setdefault(rows, Workspace(table, self.problem.regressor, self.problem.seed, self.cache))
        return self._workspaces[rows]

    def run(self, method: str, rows: int, arguments: Sequence[Any]) -> list[Any]:
        call, work = getattr(self.problem.score, method), self.workspace(rows)
        return [call(work, argument) for argument in arguments]

    def counts(self) -> Counter[str]:
        return self.cache.counts.copy()


class Executor(Protocol):
    """Knows where work runs. Answers are plain numbers and lists, and never depend on where they were computed."""

    def run(self, method: str, rows: int, arguments: Sequence[Any]) -> list[Any]:
        """`score.method(workspace of the first rows, argument)` for each argument, in order."""

    def counts(self) -> Counter[str]:
        """Fits and cache hits so far."""
