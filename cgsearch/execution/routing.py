"""Which worker gets which question."""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterator, Sequence
from typing import Any

from cgsearch.execution.base import Method, families_in
from cgsearch.graphs.structure import Family

MOST_FAMILIES_REMEMBERED = 2**18


class Router:
    """Remembers which seat fitted each family. A seat is a place for one worker, and outlives it."""

    def __init__(self, seats: int) -> None:
        self.seats = seats
        self._holders: dict[Family, int] = {}

    def homes(self, questions: Sequence[Any]) -> Iterator[int]:
        """A seat for each question. Those that need the same new fit line up together, so that it is made once."""
        claims: dict[Family, int] = {}
        for index, question in enumerate(questions):
            families = families_in(question)
            if claimed := [claims[family] for family in families if family in claims]:
                seat = claimed[0]
            elif held := [self._holders[family] for family in families if family in self._holders]:
                [(seat, _)] = Counter(held).most_common(1)
            else:
                seat = (families[0].node if families else index) % self.seats
            for family in families:
                if family.parents and family not in self._holders:
                    claims.setdefault(family, seat)
            yield seat

    def record(self, seat: int, question: Any) -> None:
        if len(self._holders) > MOST_FAMILIES_REMEMBERED:
            self._holders.clear()
        for family in families_in(question):
            if family.parents:
                self._holders.setdefault(family, seat)

    def forget(self, seat: int) -> None:
        self._holders = {family: holder for family, holder in self._holders.items() if holder != seat}


class Batch:
    """Questions, by their index, in one queue for each seat; and the answers so far."""

    def __init__(
        self, method: Method, rows: int, questions: Sequence[Any], router: Router, known: Sequence[Any]
    ) -> None:
        """`known` has an answer, or None, for each question."""
        self.method, self.rows, self.questions = method, rows, questions
        self.kind = str(method), rows
        self.answers = {index: answer for index, answer in enumerate(known) if answer is not None}
        self.deaths = Counter[int]()
        """How many workers died while they held each question."""
        self._queues = defaultdict[int, deque[int]](deque)
        indices = [index for index in range(len(questions)) if index not in self.answers]
        for index, seat in zip(indices, router.homes([questions[index] for index in indices]), strict=True):
            self._queues[seat].append(index)
        self.waiting = len(indices)

    def take(self, seat: int, most: int, staffed: Container[int]) -> list[int]:
        """The next questions for an idle seat: those of empty seats, then its own, then the longest queue's end.

        A question that a dead worker held goes alone, so that one which kills every worker is found out.
        """
        orphans = (queue for owner, queue in self._queues.items() if queue and owner not in staffed)
        own = self._queues[seat]
        queue = next(orphans, own)
        if not queue:
            longest = max(self._queues.values(), key=len)  # its front may need the fit that its owner is making now
            queue.extendleft(longest.pop() for _ in range(min(most, (len(longest) + 1) // 2)))
        taken: list[int] = []
        while queue and len(taken) < most and not (taken and (taken[0] in self.deaths or queue[0] in self.deaths)):
            taken.append(queue.popleft())
        self.waiting -= len(taken)
        return taken

    def give_back(self, seat: int, indices: Sequence[int]) -> None:
        self._queues[seat].extendleft(reversed(indices))
        self.waiting += len(indices)
