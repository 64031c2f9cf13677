"""One search on the cores of this machine."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any

from cgsearch.execution.base import Method, Problem, Worker, families_in
from cgsearch.execution.pool import Call, Pool, Remote, Reply
from cgsearch.execution.processes import POLL_SECONDS, Helper, cores
from cgsearch.execution.routing import Batch

ALONE_SECONDS = 0.6  # about what it takes to start a process
HIRING_SECONDS = 0.25  # between one start and the next, so that no search spends most of its time on them
DRIVER = 0


class LocalPool(Pool):
    """The driver works too, at first alone. It needs no helper, so one that fails in any way is just let go."""

    def __init__(self, worker: Worker, workers: int | None = None) -> None:
        super().__init__(worker, seats=1)
        self._workers = workers
        self._helpers: dict[int, Helper] = {}
        self._next_start = monotonic() + ALONE_SECONDS
        self._outer: Batch | None = None
        self._staffed.add(DRIVER)
        self._busy.add(DRIVER)
        self._trial: tuple[str, int, Any, Any] | None = None

    def run(self, method: Method, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        """What a task of the driver's asks in turn is answered here, and the helpers are seen to in between."""
        may_share = len(self._staffed) > 1 or not isinstance(method, str)  # a helper may join during long tasks
        if may_share and len(questions) > 1 and not self._outer:
            self._see_to_helpers(None)
            yield from super().run(method, rows, questions)
            return
        for question in questions:
            answer = self._worker.answer(method, rows, question)
            if method == "value" and not self._trial and any(family.parents for family in families_in(question)):
                self._trial = "value", rows, question, answer
            yield answer
            self._see_to_helpers(self._outer)

    def close(self) -> None:
        for helper in self._helpers.values():
            helper.close()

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
        self._see_to_helpers(batch)

    def _see_to_helpers(self, batch: Batch | None) -> None:
        self._note(DRIVER, self._worker.new_topics())
        while not self._ended.empty():
            self._collect(batch, POLL_SECONDS)
        if monotonic() > self._next_start and self._trial and self._seats < self._most_seats:
            self._hire(self._seats)

    @cached_property
    def _most_seats(self) -> int:
        """By default, a core and room for a full cache for each."""
        import psutil

        room = psutil.virtual_memory().available // max(self._worker.problem.cache_bytes, 1)
        return self._workers or min(cores(), room)

    def _hire(self, seat: int) -> None:
        self._seats, self._next_start = seat + 1, monotonic() + HIRING_SECONDS
        with suppress(OSError, AssertionError):  # not every process may start others
            self._helpers[seat] = helper = Helper()
            self._expect(Call(seat), helper.call(_start, self._worker.problem, *self._trial or ()))

    def _send(self, seat: int, *arguments: Any) -> Future[Reply]:
        return self._helpers[seat].call(*arguments)

    def _fail(self, call: Call, error: BaseException, current: Batch | None) -> None:
        self._vacate(call)
        self._helpers.pop(call.seat).close()


def _start(problem: Problem, method: str, rows: int, question: Any, answer: Any) -> Callable[..., Reply]:
    """A plugin may depend on state that stays behind in the driver, so a helper must first repeat a known answer."""
    remote = Remote(problem)
    if remote.answer(method, rows, question) != answer:
        raise RuntimeError("It gives other answers than the driver.")
    return remote.work
