"""Whole jobs side by side, in processes of this machine."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from time import monotonic, sleep
from typing import Any, Generic, TypeVar

from cgsearch.execution.base import WorkError
from cgsearch.execution.processes import ONE_CORE, POLL_SECONDS, cores, follow_parent
from cgsearch.support.threads import one_thread

Handle = TypeVar("Handle")


class Jobs(Generic[Handle]):
    """Starts jobs, a limited number at a time. `unfinished` waits briefly, and returns those that still run."""

    def __init__(self, start: Callable[[Any], Handle], unfinished: Callable[[list[Handle]], list[Handle]]) -> None:
        self._start, self._unfinished = start, unfinished
        self.running: list[Handle] = []

    def in_order(self, items: Sequence[Any], at_once: int, deadline: float) -> Iterator[Handle]:
        """Each item's job once it has finished, until the deadline."""
        waiting, started = deque(items), deque[Handle]()
        while (waiting or started) and monotonic() < deadline:
            while waiting and len(self.running) < at_once:
                started.append(self._start(waiting.popleft()))
                self.running.append(started[-1])
            if started[0] in self.running:
                self.running = self._unfinished(self.running)
            else:
                yield started.popleft()


def on_one_core(function: Callable[[Any], Any], item: Any) -> Any:
    with one_thread():
        return function(item)


def spread_over_processes(
    function: Callable[[Any], Any], items: Sequence[Any], workers: int | None, deadline: float
) -> Iterator[Any]:
    """See `cgsearch.execution.spread`."""
    processes = min(workers or cores(), len(items))
    if processes <= 1:
        yield from (on_one_core(function, item) for item in items if monotonic() < deadline)
        return

    # Unlike the standard pool, loky's takes closures, needs no `__main__` guard, and can end jobs that are running.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=follow_parent, initargs=(os.getpid(),), env=ONE_CORE)
    jobs = Jobs[Future[Any]](
        lambda item: pool.submit(function, item),
        lambda running: list(wait(running, POLL_SECONDS, FIRST_COMPLETED).not_done),
    )
    try:
        yield from (job.result() for job in jobs.in_order(items, processes + 1, deadline))
    except BrokenExecutor as error:
        raise WorkError(f"A job's process died. If memory ran out, use fewer workers. {error}") from error
    finally:
        while not all(job.running() or job.done() for job in jobs.running):
            sleep(0.001)  # loky's own thread fails if it is stopped before it has taken up every job
        pool.shutdown(kill_workers=True)
