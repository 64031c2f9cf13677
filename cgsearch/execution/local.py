"""One search on the cores of this machine."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any

from cgsearch.execution.base import Method, Problem, Told, Worker
from cgsearch.execution.pool import Call, Pool, Remote, Reply
from cgsearch.execution.processes import POLL_SECONDS, cores, end_processes, start_processes
from cgsearch.execution.routing import Batch

ALONE_SECONDS = 1.0  # about twice what it takes to start a process
HIRING_SECONDS = 0.25  # between one start and the next, so that no search spends most of its time on them
DRIVER = 0

_remote: Remote  # in a helper's process


class LocalPool(Pool):
    """The driver works too, at first alone. It needs no helper, so one that fails in any way is just let go."""

    def __init__(self, worker: Worker, workers: int | None = None) -> None:
        super().__init__(worker, seats=1)
        self._workers = workers
        self._helpers: dict[int, tuple[Any, Future[Any]]] = {}
        self._next_start = monotonic() + ALONE_SECONDS
        self._outer: Batch | None = None
        self._staffed.add(DRIVER)
        self._busy.add(DRIVER)
        worker.news = []

    def run(self, method: Method, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        """What a task of the driver's asks in turn is answered here, and the helpers are seen to in between."""
        if not self._outer and len(questions) > 1 and (len(self._staffed) > 1 or not isinstance(method, str)):
            self._serve(None)
            yield from super().run(method, rows, questions)
            return
        for question in questions:
            yield self._worker.answer(method, rows, question)
            self._serve(self._outer)

    def close(self) -> None:
        for seat in list(self._helpers):
            self._dismiss(seat)
        self._worker.news = None

    def _wait(self, batch: Batch | None) -> None:
        assert batch
        if not (indices := batch.take(DRIVER, 1, self._staffed)):
            self._collect(batch, POLL_SECONDS)
            return
        self._outer = batch
        try:
            batch.answers[indices[0]] = self._worker.answer(batch.method, batch.rows, batch.questions[indices[0]])
        finally:
            self._outer = None
        self._serve(batch)

    def _serve(self, batch: Batch | None) -> None:
        self._spread(DRIVER, self._worker.take_news())
        while not self._ended.empty():
            self._collect(batch, POLL_SECONDS)
        if monotonic() > self._next_start and self._news and self._router.seats < self._most_seats:
            self._hire(self._router.seats)

    @cached_property
    def _most_seats(self) -> int:
        """By default, a core and room for a full cache for each."""
        import psutil

        room = psutil.virtual_memory().available // max(self._worker.problem.cache_bytes, 1)
        return self._workers or min(cores(), room)

    def _hire(self, seat: int) -> None:
        self._router.seats, self._next_start = seat + 1, monotonic() + HIRING_SECONDS
        with suppress(OSError, AssertionError, NotImplementedError):  # not every process may start others
            processes = start_processes(1)
            self._helpers[seat] = processes, processes.submit(_start, self._worker.problem, self._news[-1][1])
            self._expect(Call(seat), self._helpers[seat][1])

    def _send(self, seat: int, *arguments: Any) -> Future[Reply]:
        processes, future = self._helpers[seat][0], Future[Reply]()
        try:
            future = processes.submit(_work, *arguments)
        except RuntimeError as error:  # it died while it was idle
            future.set_exception(error)
        self._helpers[seat] = processes, future
        return future

    def _fail(self, call: Call, error: BaseException, current: Batch | None) -> None:
        logging.getLogger(__name__).debug("The search goes on without a helper process: %r", error)
        self._vacate(call)
        self._dismiss(call.seat)

    def _dismiss(self, seat: int) -> None:
        processes, future = self._helpers.pop(seat)
        end_processes(processes, [future])


def _start(problem: Problem, trial: Told) -> None:
    """A plugin may depend on state that stays behind in the driver, so a helper must first repeat a known answer."""
    global _remote
    _remote = Remote(problem)
    if _remote.answer(trial.method, trial.rows, trial.question) != trial.answer:
        raise RuntimeError("It gives other answers than the driver.")


def _work(*arguments: Any) -> Reply:
    return _remote.work(*arguments)
