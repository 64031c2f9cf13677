"""Whole jobs as Ray tasks."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from cgsearch.execution.base import WorkError
from cgsearch.execution.cluster.nodes import check_nodes, share_cores
from cgsearch.execution.jobs import Jobs, on_one_core
from cgsearch.execution.processes import POLL_SECONDS


def spread_over_tasks(
    function: Callable[[Any], Any], items: Sequence[Any], workers: int | None, deadline: float, needs: Sequence[object]
) -> Iterator[Any]:
    """See `cgsearch.execution.spread`. Ray runs a job again, up to three times, if its process or node dies."""
    check_nodes(function, items, needs)
    count, cpus = share_cores(workers)
    task, stored = ray.remote(num_cpus=cpus)(on_one_core), ray.put(function)
    jobs = Jobs[ray.ObjectRef](
        lambda item: task.remote(stored, item), lambda running: ray.wait(running, timeout=POLL_SECONDS)[1]
    )
    try:
        # Without a cap, every job is submitted at once, so that a cluster that can grow sees the demand.
        yield from map(_outcome, jobs.in_order(items, count if workers else len(items), deadline))
    finally:
        for job in jobs.running:
            ray.cancel(job, force=True)


def _outcome(task: ray.ObjectRef) -> Any:
    try:
        return ray.get(task)
    except RayTaskError as error:
        raise error.cause from error
    except RayError as error:
        raise WorkError(f"A job was lost each time that Ray ran it: {error}") from error
