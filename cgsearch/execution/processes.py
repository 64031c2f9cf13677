"""Processes of this machine, each with one core to itself."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from threading import Thread, current_thread, main_thread
from time import sleep
from typing import Any

POLL_SECONDS = 0.1
ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}
"""The environment of a process that has one core to itself."""


@cache
def cores() -> int:
    """The cores that this process may use, given its affinity, its container's quota and `LOKY_MAX_CPU_COUNT`."""
    from joblib import cpu_count

    return cpu_count()


class Helper:
    """A process that keeps one function, and calls it on request. It ends at the first error.

    It is no member of a loky pool, which would take a growing cache for a leak, and start the process afresh.
    """

    def __init__(self) -> None:
        from joblib.externals.loky.backend import get_context

        context = get_context("loky")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, os.getpid()), env=ONE_CORE, daemon=True)
        with far_end, _deaf_to_ctrl_c():
            self._process.start()
        self._thread = ThreadPoolExecutor(1)

    def call(self, *arguments: Any) -> Future[Any]:
        """The first call gives a function that makes the one to keep, and its arguments."""
        return self._thread.submit(self._exchange, arguments)

    def close(self) -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(self._process.pid).kill()  # it may have inherited a deafness to gentler signals
        self._process.join()
        self._thread.shutdown()
        self._pipe.close()

    def _exchange(self, arguments: tuple[Any, ...]) -> Any:
        import cloudpickle

        self._pipe.send_bytes(cloudpickle.dumps(arguments))
        return self._pipe.recv()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts in this block ignores it from the first, and not only after its imports."""
    usual = signal.getsignal(signal.SIGINT) if current_thread() is main_thread() else None
    if usual is not None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        if usual is not None:
            signal.signal(signal.SIGINT, usual)


def _serve(pipe: Any, parent: int) -> None:
    follow_parent(parent)
    with suppress(Exception):
        make, *arguments = pipe.recv()
        function, answer = make(*arguments), None
        while True:
            pipe.send(answer)
            answer = function(*pipe.recv())


def follow_parent(pid: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, even if it is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.status() != psutil.STATUS_ZOMBIE:
                sleep(POLL_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
