"""One search spread over long-lived workers, each with a cache of its own: local processes, or Ray's actors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from math import ceil
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, NamedTuple

from cgsearch.execution.base import Method, News, Problem, Topic, Worker, collecting_seldom, families_in
from cgsearch.execution.routing import Batch
from cgsearch.graphs.structure import reach
from cgsearch.support.threads import one_thread

SHORTEST_CALL, LONGEST_CALL = 0.02, 0.5  # seconds: long enough to hide a call's cost, short enough to stop promptly
CALLS_PER_SHARE = 4  # a worker's share of a batch is cut up, so that the others can take over its end


class Reply(NamedTuple):
    answers: list[Any]
    """To the first questions of the call: as many as there was time for."""
    news: News
    seconds: float
    counts: Counter[str]


class Remote(Worker):
    """A worker in a process of its own, on one core."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        one_thread()

    @collecting_seldom()
    def work(self, news: News, method: Method, rows: int, questions: Sequence[Any], seconds: float) -> Reply:
        """Answer for about this long, and at least once. The driver deals out what is left."""
        start, before, answers = monotonic(), self.counts(), []
        self.hear(news)
        for answer in self.run(method, rows, questions):
            answers.append(answer)
            if monotonic() - start > seconds:
                break
        return Reply(answers, self.tell(self.new_topics()), monotonic() - start, self.counts() - before)


class Call(NamedTuple):
    """What a seat is busy with. Without a batch, its worker is starting."""

    seat: int
    batch: Batch | None = None
    indices: Sequence[int] = ()


class Pool:
    """Deals each batch out to seats, and with it the others' fits of the nodes that it names.

    A subclass says how to reach a seat, what to do when one fails, and what the driver does while it waits.
    """

    def __init__(self, worker: Worker, seats: int) -> None:
        self._worker = worker
        self._seats = seats
        self._staffed, self._busy = set[int](), set[int]()
        self._ended = SimpleQueue[tuple[Call, Future[Any]]]()
        self._topics = defaultdict[int, list[tuple[int, Topic]]](list)
        """For each node, its fits and the seats that made them."""
        self._told = defaultdict[int, Counter[int]](Counter)
        """For each seat and node, how many of those it has been sent."""
        self._seconds = defaultdict[tuple[str, int], float](lambda: SHORTEST_CALL)  # a running mean, per answer
        self._counts = Counter[str]()

    def run(self, method: Method, rows: int, questions: Sequence[Any]) -> Iterator[Any]:
        batch = Batch(method, rows, questions, self._seats)
        self._deal(batch)
        for index in range(len(questions)):
            while index not in batch.answers:
                self._wait(batch)
            yield batch.answers.pop(index)

    def counts(self) -> Counter[str]:
        return self._counts + self._worker.counts()

    def _send(self, seat: int, *arguments: Any) -> Future[Reply]:
        """Call `Remote.work` there."""
        raise NotImplementedError

    def _admit(self, seat: int, introduction: Any) -> None:
        """A seat's worker has started."""
        self._staffed.add(seat)

    def _fail(self, call: Call, error: BaseException, current: Batch | None) -> None:
        raise NotImplementedError

    def _wait(self, batch: Batch | None) -> None:
        """Get on with the batch in some way."""
        raise NotImplementedError

    def _expect(self, call: Call, future: Future[Any]) -> None:
        self._busy.add(call.seat)
        future.add_done_callback(lambda done: self._ended.put((call, done)))

    def _deal(self, batch: Batch) -> None:
        """Give every idle seat a call. Calls get shorter as the batch drains, so that all end together."""
        each, seats = self._seconds[batch.kind], len(self._staffed)
        for seat in self._staffed - self._busy:
            seconds = min(max(each * batch.waiting / seats / CALLS_PER_SHARE, SHORTEST_CALL), LONGEST_CALL)
            if not (indices := batch.take(seat, ceil(min(seconds / each, batch.waiting / seats)), self._staffed)):
                return
            questions = [batch.questions[index] for index in indices]
            self._expect(
                Call(seat, batch, indices),
                self._send(
                    seat, self._news_for(seat, batch.method, questions), batch.method, batch.rows, questions, seconds
                ),
            )

    def _news_for(self, seat: int, method: Method, questions: list[Any]) -> News:
        nodes = {family.node for family in families_in(tuple(questions))}
        if not isinstance(method, str):
            nodes = reach(nodes.union(*map(method.graph.adjacent, nodes)), method.graph.neighbours)
        topics, told = [], self._told[seat]
        for node in nodes:
            topics += [topic for source, topic in self._topics[node][told[node] :] if source != seat]
            told[node] = len(self._topics[node])
        return self._worker.tell(topics)

    def _collect(self, current: Batch | None, timeout: float) -> bool:
        """Take in the outcome of one call, if any ends in time, and deal again."""
        try:
            call, future = self._ended.get(timeout=timeout)
        except Empty:
            return False
        self._busy.discard(call.seat)
        if error := future.exception():
            self._fail(call, error, current)
        elif call.batch:
            self._accept(call.seat, call.batch, call.indices, future.result())
        else:
            self._admit(call.seat, future.result())
        if current:
            self._deal(current)
        return True

    def _accept(self, seat: int, batch: Batch, indices: Sequence[int], reply: Reply) -> None:
        batch.answers.update(zip(indices, reply.answers, strict=False))
        batch.give_back(seat, indices[len(reply.answers) :])
        self._worker.hear(reply.news)
        self._note(seat, (topic for topic, _ in reply.news))
        self._counts += reply.counts
        self._counts["calls"] += 1
        self._seconds[batch.kind] += (reply.seconds / len(reply.answers) - self._seconds[batch.kind]) / 4

    def _note(self, seat: int, topics: Iterable[Topic]) -> None:
        for topic in topics:
            self._topics[topic.family.node].append((seat, topic))

    def _vacate(self, call: Call) -> None:
        """A seat's worker is gone, with all that it knew. Its work goes to the others."""
        seat, batch, indices = call
        self._staffed.discard(seat)
        self._told[seat].clear()
        self._counts["lost_workers"] += 1
        if batch:
            batch.give_back(seat, indices)
