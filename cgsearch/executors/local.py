"""The cores of this machine: threads for the terms of one search, processes for whole jobs."""

import os
import signal
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from threading import Thread
from time import monotonic, thread_time
from typing import Any

from threadpoolctl import threadpool_limits

from cgsearch.executors.base import Problem, Worker

COSTLY_SECONDS = 0.002  # cheaper terms run mostly under the interpreter's lock, where threads only get in the way
TERMS_AVERAGED = 32
TERMS_AHEAD = 16  # for each thread, so that one slow term does not leave the others idle
ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}
"""The environment of a process that has one core to itself."""


@cache
def cores() -> int:
    """The cores that this process may use, given its affinity, its container's quota and `LOKY_MAX_CPU_COUNT`."""
    from joblib import cpu_count

    return cpu_count()


class LocalExecutor:
    """Threads that share one worker and its cache. They start only once terms prove costly enough to gain."""

    def __init__(self, problem: Problem, workers: int | None = None) -> None:
        self._worker = Worker(problem)
        self._workers = workers
        self._pool: ThreadPoolExecutor | None = None
        self._seconds = defaultdict[tuple[str, int], float](float)  # a running mean of CPU time per answer

    def run(self, method: str, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        ahead = deque[Future[Any]]()
        try:
            for question in questions:
                if len(questions) > 1 and self._seconds[method, rows] > COSTLY_SECONDS and self._threads > 1:
                    self._pool = self._pool or ThreadPoolExecutor(self._threads, "cgsearch")
                    ahead.append(self._pool.submit(self._answer, method, rows, question))
                    if len(ahead) > TERMS_AHEAD * self._threads:
                        yield ahead.popleft().result()
                else:
                    while ahead:
                        yield ahead.popleft().result()
                    yield self._answer(method, rows, question)
            while ahead:
                yield ahead.popleft().result()
        finally:
            for future in ahead:
                future.cancel()

    def counts(self) -> Counter[str]:
        return self._worker.counts()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    @property
    def _threads(self) -> int:
        return self._workers or cores()

    def _answer(self, method: str, rows: int, question: Any) -> Any:
        start = thread_time()
        answer = self._worker.answer(method, rows, question)
        self._seconds[method, rows] += (thread_time() - start - self._seconds[method, rows]) / TERMS_AVERAGED
        return answer


def spread_over_processes(
    function: Callable[[Any], Any], items: Sequence[Any], workers: int | None, deadline: float
) -> Iterator[Any]:
    """See `cgsearch.executors.spread`."""
    processes = min(workers or cores(), len(items))
    if processes <= 1:
        for item in items:
            if monotonic() > deadline:
                return
            with threadpool_limits(1):
                outcome = function(item)
            yield outcome
        return

    # Unlike the standard pool, loky's takes closures, needs no `__main__` guard, and can end jobs that are running.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_CORE)
    try:
        futures = deque(pool.submit(function, item) for item in items)
        while futures and monotonic() < deadline:
            if wait([futures[0]], timeout=0.1).done:
                yield futures.popleft().result()
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, even if it is killed."""
    import psutil

    def watch() -> None:
        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
