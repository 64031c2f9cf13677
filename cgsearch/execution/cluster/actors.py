"""One search spread over long-lived Ray actors."""

import logging
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import RayTaskError

from cgsearch.errors import UserError
from cgsearch.execution.base import Worker, WorkError
from cgsearch.execution.cluster.nodes import check_nodes, require_same, share_cores
from cgsearch.execution.code import Code, survey
from cgsearch.execution.pool import Call, Pool, Remote, Reply
from cgsearch.execution.routing import Batch

log = logging.getLogger(__name__)

MOST_DEATHS = 3
PATIENCE_SECONDS = 120  # without any actor; long enough for a cluster to replace a node


class Scorer(Remote):
    def introduce(self, modules: list[str]) -> dict[str, Code]:
        return {ray.util.get_node_ip_address(): survey(modules)}


class RayPool(Pool):
    """The driver only deals, and replaces the actors that die. Ray must be connected."""

    def __init__(self, worker: Worker, workers: int | None = None, needs: Iterable[object] = ()) -> None:
        self._code = check_nodes(worker.problem.score, worker.problem.regressor, *needs)
        seats, cpus = share_cores(workers)
        super().__init__(worker, seats)
        self._stored = ray.put(worker.problem)
        self._scorer: Any = ray.remote(num_cpus=cpus)(Scorer)
        self._actors: dict[int, Any] = {}
        self._failed_starts = Counter[int]()
        for seat in range(seats):
            self._hire(seat)

    def wait_for_actors(self) -> None:
        """Return once every actor has started. A search need not wait: it begins with the first."""
        while len(self._staffed) < len(self._actors):
            self._wait(None)

    def close(self) -> None:
        for actor in self._actors.values():
            ray.kill(actor)

    def _hire(self, seat: int) -> None:
        self._actors[seat] = actor = self._scorer.remote(self._stored)
        self._expect(Call(seat), actor.introduce.remote(list(self._code)).future())

    def _send(self, seat: int, *arguments: Any) -> Future[Reply]:
        return self._actors[seat].work.remote(*arguments).future()

    def _admit(self, seat: int, introduction: dict[str, Code]) -> None:
        require_same(self._code, introduction)  # its node may have joined after the first check
        self._failed_starts[seat] = 0
        super()._admit(seat, introduction)

    def _wait(self, batch: Batch | None) -> None:
        if not self._collect(batch, PATIENCE_SECONDS) and not self._staffed:
            raise UserError(f"Ray could not start an actor in {PATIENCE_SECONDS} s. Are all its CPUs in use, or gone?")

    def _fail(self, call: Call, error: BaseException, current: Batch | None) -> None:
        seat, batch, indices = call
        if isinstance(error, RayTaskError):
            if batch in (current, None):  # nobody waits for a batch that was dropped
                raise error.cause from error
            return
        self._vacate(call)
        ray.kill(self._actors[seat])  # it may only be out of reach
        if batch:
            batch.deaths.update(indices)
            if batch.deaths[indices[0]] >= MOST_DEATHS:
                question = self._worker.problem.describe(batch.questions[indices[0]])
                raise WorkError(f"{MOST_DEATHS} actors in turn died while they scored {question}.") from error
        else:
            self._failed_starts[seat] += 1
            if self._failed_starts[seat] >= MOST_DEATHS:
                raise WorkError(f"{MOST_DEATHS} actors in turn died as they started: {error}") from error
        log.warning("A Ray actor was lost. Its unfinished work goes to the others, and a new one is starting.")
        self._hire(seat)
