"""Where work runs: in this process, on its cores, or on Ray. No result depends on the choice."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from math import inf
from typing import Any, TypeVar

from cgsearch.errors import UserError
from cgsearch.execution.base import Executor, Problem, Worker, WorkError
from cgsearch.execution.checkpoint import Journal, Journalled
from cgsearch.execution.jobs import spread_over_processes
from cgsearch.execution.local import LocalPool
from cgsearch.support.files import FilePath
from cgsearch.support.threads import one_thread

__all__ = ["Executor", "Problem", "WorkError", "open_executor", "ray_session", "spread"]

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@contextmanager
def open_executor(
    problem: Problem,
    workers: int | None = None,
    ray: str | None = None,
    checkpoint: FilePath | None = None,
    settings: Mapping[str, Any] | None = None,
    worker: Worker | None = None,
) -> Iterator[Executor]:
    """An executor for one search.

    Args:
        workers: How many processes, or Ray actors. By default, one for each core.
        ray: "local" for a private Ray, or the address of a cluster.
        checkpoint: A folder that keeps the answers, so that the same search can resume.
        settings: What defines the search besides the problem (space, strategy, knowledge). A checkpoint made with
            other settings is refused.
        worker: The one to use on this machine, if the caller wants its fits afterwards.
    """
    _check(workers)
    with ExitStack() as stack:
        stack.enter_context(one_thread())
        journal = stack.enter_context(closing(Journal(checkpoint, problem, settings or {}))) if checkpoint else None
        executor: Executor = (worker := worker or Worker(problem))
        if ray is not None:
            stack.enter_context(ray_session(ray, workers))
            from cgsearch.execution.cluster.actors import RayPool

            executor = stack.enter_context(closing(RayPool(worker, workers, needs=[(settings or {}).get("space")])))
        elif workers != 1:
            executor = stack.enter_context(closing(LocalPool(worker, workers)))
        yield Journalled(executor, journal) if journal else executor


def spread(
    function: Callable[[Item], Outcome],
    items: Iterable[Item],
    workers: int | None = None,
    ray: str | None = None,
    deadline: float = inf,
    needs: Iterable[object] = (),
) -> Generator[Outcome, None, None]:
    """Yield `function(item)` for each item, in order, running whole jobs side by side in processes or on Ray.

    Each job has one core. Jobs still running are ended when the generator is closed or a job raises.

    Args:
        deadline: When to stop yielding, on the clock of `time.monotonic`.
        needs: Parts that the jobs look up by name. Ray's nodes are checked for their code before any job starts.
    """
    _check(workers)
    if ray is None:
        yield from spread_over_processes(function, list(items), workers, deadline)
    elif items := list(items):
        with ray_session(ray, workers):
            from cgsearch.execution.cluster.jobs import spread_over_tasks

            yield from spread_over_tasks(function, items, workers, deadline, list(needs))


def ray_session(ray: str | None, workers: int | None = None) -> AbstractContextManager[None]:
    """Hold Ray open, so that several executors and spreads share one start-up. With None, do nothing."""
    if ray is None:
        return nullcontext()
    from cgsearch.execution.cluster.session import connect

    return connect(ray, workers)


def _check(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise UserError(f"The number of workers must be at least 1, not {workers}.")
