"""Every method runs in a process of its own, which can be timed, measured and ended.

A process reads a request, one line of JSON, and prints an answer, one line of JSON. It is kept for the next run, so
that imports are paid for once.
"""

import json
import os
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import perf_counter
from typing import Any, NamedTuple

import psutil

from cgsearch.execution.processes import ONE_CORE

POLL_SECONDS = 0.02
POLLS_PER_CENSUS = 25  # looking for child processes costs far more than reading one's memory
LINES_KEPT = 200
LONGEST_MESSAGE = 500
LEFTOVER_BYTES = 2**26


class Launch(NamedTuple):
    arguments: tuple[str, ...]
    folder: Path | None
    cores: int


class Process:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.warmed = set[str]()
        """The methods that have had their warm-up here."""
        self.peak = 0
        """The most resident memory seen during the last request, in bytes, with that of child processes."""
        self.seconds = 0.0
        self.log = deque[str](maxlen=LINES_KEPT)
        self._start_up: tuple[float, int] | None = None  # seconds to the first answer, and the memory held after it
        self._last_error = ""
        self._answers = SimpleQueue[str | None]()
        try:
            self._process = psutil.Popen(
                launch.arguments,
                cwd=launch.folder,
                env=os.environ | dict.fromkeys(ONE_CORE, str(launch.cores)),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,  # Ctrl-C is for the runner: here it would look like a failure of the method
            )
        except OSError as error:
            raise ChildProcessError(f"It could not be started: {error}") from error
        self._listeners = [Thread(target=listen, daemon=True) for listen in (self._read_output, self._read_errors)]
        for listener in self._listeners:
            listener.start()

    def ask(self, request: dict[str, Any] | None, timeout: float) -> str:
        """The answer to a request, or to none. Raises `TimeoutError`, or `ChildProcessError` if the process ends."""
        start, polls, children = perf_counter(), 0, list[psutil.Process]()
        self.peak = 0
        with suppress(OSError):  # a process that has ended is noticed below
            if request is None:
                self._process.stdin.close()
            else:
                print(json.dumps(request), file=self._process.stdin, flush=True)
        while True:
            self.peak = max(self.peak, _resident([self._process, *children]))
            try:
                answer = self._answers.get(timeout=POLL_SECONDS)
            except Empty:
                if (polls := polls + 1) % POLLS_PER_CENSUS == 0:
                    children = self._children()
                if perf_counter() - start > timeout:
                    self.end()
                    raise TimeoutError from None
                continue
            finally:
                self.seconds = perf_counter() - start
            if answer is None:
                raise ChildProcessError(self._last_words())
            self._start_up = self._start_up or (self.seconds, _resident([self._process]))
            return answer

    def reusable(self) -> bool:
        """Memory left over would count in the next run's peak, which is worth a new start unless runs are short."""
        if self._process.poll() is not None or self._process.stdin.closed or not self._start_up:
            return False
        seconds, memory = self._start_up
        return self.seconds < 2 * seconds or _resident([self._process]) <= memory + LEFTOVER_BYTES

    def end(self) -> None:
        for process in [*self._children(), self._process]:
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _children(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return self._process.children(recursive=True)
        return []

    def _last_words(self) -> str:
        with suppress(psutil.TimeoutExpired):
            self._process.wait(1)
        self.end()
        for listener in self._listeners:
            listener.join(1)
        return f"It ended with status {int(self._process.returncode)} and no answer. {self._last_error}".strip()

    def _read_output(self) -> None:
        with self._process.stdout as lines:
            for line in lines:
                (self._answers.put if line.startswith('{"') or line.strip() == "{}" else self.log.append)(line)
        self._answers.put(None)

    def _read_errors(self) -> None:
        with self._process.stderr as lines:
            for line in lines:
                self.log.append(line)
                self._last_error = line.strip()[:LONGEST_MESSAGE] or self._last_error


class Pool:
    """Keeps no more processes than have been in use at one time. Threads may share it."""

    def __init__(self) -> None:
        self._idle = list[Process]()
        self._all = set[Process]()
        self._lock = Lock()
        self._closed = False

    @contextmanager
    def lend(self, launch: Launch, log: list[str]) -> Iterator[Process]:
        """A process for one run. All else that it prints is added to `log`."""
        with self._lock:
            if self._closed:
                raise ChildProcessError("The experiment has stopped.")
            self._idle.sort(key=lambda process: process.launch == launch)
            process = self._idle.pop() if self._idle else None
            if process and not (process.launch == launch and process.reusable()):
                self._all.remove(process)
                process.end()
                process = None
            self._all.add(process := process or Process(launch))
        try:
            yield process
        finally:
            log += [process.log.popleft() for _ in range(len(process.log))]
            with self._lock:
                self._idle.append(process)

    def close(self) -> None:
        """End every process, busy or not."""
        with self._lock:
            self._closed = True
            for process in self._all:
                process.end()


def _resident(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total
