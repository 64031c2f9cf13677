"""The terms of one search on the cores of this machine."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from time import thread_time
from typing import Any

from threadpoolctl import ThreadpoolController

from cgsearch.execution.base import Worker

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


def _one_core_threads(count: int) -> ThreadPoolExecutor:
    """OpenMP keeps its limit for each thread, so a new one would otherwise start with every core."""
    openmp = ThreadpoolController().select(user_api="openmp")
    return ThreadPoolExecutor(count, "cgsearch", partial(openmp.limit, limits=1))


class LocalExecutor:
    """Threads that share one worker and its cache. They start only once terms prove costly enough to gain."""

    def __init__(self, worker: Worker, workers: int | None = None) -> None:
        self._worker = worker
        self._workers = workers
        self._pool: ThreadPoolExecutor | None = None
        self._seconds = defaultdict[tuple[str, int], float](float)  # a running mean of CPU time per answer

    def run(self, method: str, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        ahead = deque[Future[Any]]()
        try:
            for question in questions:
                if len(questions) > 1 and self._seconds[method, rows] > COSTLY_SECONDS and self._threads > 1:
                    self._pool = self._pool or _one_core_threads(self._threads)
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
