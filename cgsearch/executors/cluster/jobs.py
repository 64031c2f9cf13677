"""Whole jobs as Ray tasks."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from math import inf
from time import monotonic
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from threadpoolctl import threadpool_limits

from cgsearch.executors.base import WorkError
from cgsearch.executors.cluster.nodes import check_nodes, share_cores


def spread_over_tasks(
    function: Callable[[Any], Any], items: Sequence[Any], workers: int | None, deadline: float, needs: Sequence[object]
) -> Iterator[Any]:
    """See `cgsearch.executors.spread`. Ray runs a job again, up to three times, if its process or node dies."""
    check_nodes(function, items, needs)
    count, cpus = share_cores(workers)
    job, stored = ray.remote(num_cpus=cpus)(_job), ray.put(function)
    waiting, started, running = deque(items), deque[ray.ObjectRef](), list[ray.ObjectRef]()
    try:
        while (waiting or started) and monotonic() < deadline:
            # Without a cap, every job is submitted at once, so that a cluster that can grow sees the demand.
            while waiting and len(running) < (count if workers else inf):
                started.append(job.remote(stored, waiting.popleft()))
                running.append(started[-1])
            if started[0] in running:
                _, running = ray.wait(running, timeout=0.1)
            else:
                yield _outcome(started.popleft())
    finally:
        for task in running:
            ray.cancel(task, force=True)


def _job(function: Callable[[Any], Any], item: Any) -> Any:
    with threadpool_limits(1):
        return function(item)


def _outcome(task: ray.ObjectRef) -> Any:
    try:
        return ray.get(task)
    except RayTaskError as error:
        raise error.cause from error
    except RayError as error:
        raise WorkError(f"A job was lost each time that Ray ran it: {error}") from error
