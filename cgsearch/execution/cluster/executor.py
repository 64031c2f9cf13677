"""One search spread over long-lived Ray actors."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError, RayTaskError

from cgsearch.errors import UserError
from cgsearch.execution.base import Problem, WorkError
from cgsearch.execution.cluster.actors import Reply, Scorer, Shelf
from cgsearch.execution.cluster.nodes import check_nodes, require_same, share_cores
from cgsearch.execution.cluster.routing import Batch, Router

log = logging.getLogger(__name__)

SHORTEST_CALL, LONGEST_CALL = 0.02, 0.5  # seconds: long enough to hide a call's cost, short enough to stop promptly
CALLS_PER_SHARE = 4  # an actor's share of a batch is cut up, so that the others can take over its end
ACTORS_PER_SHELF = 16
MOST_DEATHS = 3
PATIENCE_SECONDS = 120  # without any actor; long enough for a cluster to replace a node


class Call(NamedTuple):
    """What a seat is busy with. Without a batch, its actor is starting."""

    seat: int
    batch: Batch | None = None
    indices: Sequence[int] = ()


class RayExecutor:
    """Deals each batch out to actors, and replaces those that die. Ray must be connected."""

    def __init__(self, problem: Problem, workers: int | None = None) -> None:
        self._problem = problem
        self._code = check_nodes(problem.score, problem.regressor)
        seats, cpus = share_cores(workers)
        self._stored = ray.put(problem)
        shelf: Any = ray.remote(num_cpus=0, max_restarts=-1)(Shelf)
        shelves = ceil(seats / ACTORS_PER_SHELF) if problem.cache_bytes else 0
        self._shelves = [shelf.remote(problem.cache_bytes) for _ in range(shelves)]
        self._scorer: Any = ray.remote(num_cpus=cpus)(Scorer)
        self._router = Router(seats)
        self._actors: dict[int, Any] = {}
        self._staffed = set[int]()
        self._calls: dict[ray.ObjectRef, Call] = {}
        self._failed_starts = Counter[int]()
        self._seconds = defaultdict[tuple[str, int], float](lambda: SHORTEST_CALL)  # a running mean, per answer
        self._counts = Counter[str]()
        for seat in range(seats):
            self._hire(seat)

    def run(self, method: str, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        batch = Batch(method, rows, questions, self._router)
        self._deal(batch)
        for index in range(len(questions)):
            while index not in batch.answers:
                self._collect(batch)
                self._deal(batch)
            yield batch.answers.pop(index)

    def counts(self) -> Counter[str]:
        return self._counts.copy()

    def wait_for_actors(self) -> None:
        """Return once every actor has started. A search need not wait: it begins with the first."""
        while len(self._staffed) < len(self._actors):
            self._collect(None)

    def close(self) -> None:
        for actor in [*self._actors.values(), *self._shelves]:
            ray.kill(actor)

    def _hire(self, seat: int) -> None:
        self._actors[seat] = actor = self._scorer.remote(self._stored, self._shelves)
        self._calls[actor.introduce.remote(list(self._code))] = Call(seat)

    def _deal(self, batch: Batch) -> None:
        """Give every idle actor a call. Calls get shorter as the batch drains, so that all end together."""
        each, actors = self._seconds[batch.method, batch.rows], len(self._staffed)
        for seat in self._staffed - {call.seat for call in self._calls.values()}:
            seconds = min(max(each * batch.waiting / actors / CALLS_PER_SHARE, SHORTEST_CALL), LONGEST_CALL)
            most = ceil(min(seconds / each, len(batch.questions) / actors))
            if not (indices := batch.take(seat, most, self._staffed)):
                return
            questions = [batch.questions[index] for index in indices]
            reply = self._actors[seat].work.remote(batch.method, batch.rows, questions, seconds)
            self._calls[reply] = Call(seat, batch, indices)

    def _collect(self, current: Batch | None) -> None:
        """Wait for one call to end, and take in its outcome."""
        ended, _ = ray.wait(list(self._calls), timeout=None if self._staffed else PATIENCE_SECONDS)
        if not ended:
            raise UserError(f"Ray could not start an actor in {PATIENCE_SECONDS} s. Are all its CPUs in use, or gone?")
        call = self._calls.pop(ended[0])
        try:
            outcome = ray.get(ended[0])
        except RayTaskError as error:
            if call.batch in (current, None):  # nobody waits for a batch that was dropped
                raise error.cause from error
        except RayError as error:
            self._replace(call, error)
        else:
            if call.batch:
                self._accept(call.seat, call.batch, call.indices, outcome)
            else:
                require_same(self._code, outcome)  # its node may have joined after the first check
                self._staffed.add(call.seat)
                self._failed_starts[call.seat] = 0

    def _accept(self, seat: int, batch: Batch, indices: Sequence[int], reply: Reply) -> None:
        for index, answer in zip(indices, reply.answers, strict=False):
            batch.answers[index] = answer
            self._router.record(seat, batch.questions[index])
        batch.give_back(seat, indices[len(reply.answers) :])
        self._counts += reply.counts
        self._counts["calls"] += 1
        kind = batch.method, batch.rows
        self._seconds[kind] += (reply.seconds / len(reply.answers) - self._seconds[kind]) / 8

    def _replace(self, call: Call, error: RayError) -> None:
        seat, batch, indices = call
        self._staffed.discard(seat)
        self._router.forget(seat)
        self._counts["lost_actors"] += 1
        ray.kill(self._actors[seat])  # it may only be out of reach
        if batch:
            batch.deaths.update(indices)
            batch.give_back(seat, indices)
            if batch.deaths[indices[0]] >= MOST_DEATHS:
                question = self._problem.describe(batch.questions[indices[0]])
                raise WorkError(f"{MOST_DEATHS} actors in turn died while they scored {question}.") from error
        else:
            self._failed_starts[seat] += 1
            if self._failed_starts[seat] >= MOST_DEATHS:
                raise WorkError(f"{MOST_DEATHS} actors in turn died as they started: {error}") from error
        log.warning("A Ray actor was lost. Its unfinished work goes to the others, and a new one is starting.")
        self._hire(seat)
