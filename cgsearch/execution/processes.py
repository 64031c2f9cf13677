"""Processes of this machine, each with one core to itself."""

import os
import signal
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from threading import Thread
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


def start_processes(count: int) -> Any:
    """Unlike the standard pool, loky's takes closures, needs no `__main__` guard, and can end jobs that are running."""
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_CORE)


def end_processes(processes: Any, jobs: Iterable[Future[Any]]) -> None:
    for job in jobs:
        while not (job.running() or job.done()):
            sleep(0.001)  # loky's own thread fails if it is stopped before it has taken up every job
    processes.shutdown(kill_workers=True)


def _follow_parent(pid: int) -> None:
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
