"""What runs on the cluster: scorers, and the shelves through which they share costly fits."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import ray
from ray.exceptions import RayError
from threadpoolctl import threadpool_limits

from cgsearch.execution.base import Problem, Worker
from cgsearch.execution.code import Code, survey
from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.base import Fit
from cgsearch.models.workspace import Cache, Workspace
from cgsearch.support.arrays import Array

SHARED_SECONDS = 0.01  # a fit is worth sharing if it takes several times as long as a call to a shelf,
SHARED_SECONDS_PER_ROW = 2e-7  # and as long again as hashing its target and sending its errors
FITS_AVERAGED = 8
SHELF_TIMEOUT = 5


class Reply(NamedTuple):
    answers: list[Any]
    """To the first questions of the call: as many as there was time for."""
    seconds: float
    counts: Counter[str]


class Scorer(Worker):
    """A long-lived worker on one core."""

    def __init__(self, problem: Problem, shelves: Sequence[Any]) -> None:
        super().__init__(problem)
        self._shelves = shelves
        threadpool_limits(1)

    def introduce(self, modules: list[str]) -> dict[str, Code]:
        return {ray.util.get_node_ip_address(): survey(modules)}

    def work(self, method: str, rows: int, questions: Sequence[Any], seconds: float) -> Reply:
        """Answer for about this long, and at least once. The driver deals out what is left."""
        start, before, answers = monotonic(), self.counts(), []
        for question in questions:
            answers.append(self.answer(method, rows, question))
            if monotonic() - start > seconds:
                break
        return Reply(answers, monotonic() - start, self.counts() - before)

    def new_workspace(self, rows: int) -> Workspace:
        work = super().new_workspace(rows)
        return SharingWorkspace(work, self._shelves) if self._shelves else work


class SharingWorkspace(Workspace):
    """Looks on a shelf before a costly regression. A lost shelf costs only the fits that it held."""

    def __init__(self, plain: Workspace, shelves: Sequence[Any]) -> None:
        super().__init__(plain.table, plain.regressor, plain.seed, plain.cache)
        self._shelves = shelves
        self._worth_sharing = SHARED_SECONDS + SHARED_SECONDS_PER_ROW * self.table.rows
        self._seconds = 2 * self._worth_sharing  # a running mean of the time per fit

    def regress(self, target: Array, parents: Nodes) -> Fit:
        if not parents:
            return super().regress(target, parents)
        if self._seconds < self._worth_sharing:
            return self._timed(target, parents)
        key = sha256(np.ascontiguousarray(target).data).digest(), parents
        shelf = self._shelves[(key[0][0] + sum(parents)) % len(self._shelves)]
        with suppress(RayError):
            if fit := ray.get(shelf.get.remote(key), timeout=SHELF_TIMEOUT):
                self.cache.counts["shared_fits"] += 1
                return fit._replace(errors=fit.errors.copy())  # Ray's arrays are read-only
        shelf.put.remote(key, fit := self._timed(target, parents))
        return fit

    def _timed(self, target: Array, parents: Nodes) -> Fit:
        start = monotonic()
        fit = super().regress(target, parents)
        self._seconds += (monotonic() - start - self._seconds) / FITS_AVERAGED
        return fit


class Shelf(Cache):
    """Fits by their target's digest and their parents."""

    def put(self, key: Any, value: Fit) -> None:
        super().put(key, value._replace(errors=value.errors.copy()))  # or it would pin Ray's object store
