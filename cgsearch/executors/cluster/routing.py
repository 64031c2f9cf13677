"""Which actor gets which question. Nothing here depends on Ray."""

from collections import Counter, deque
from collections.abc import Container, Sequence
from typing import Any

from cgsearch.executors.base import families_in
from cgsearch.structure import Family

MOST_FAMILIES_REMEMBERED = 2**18


class Router:
    """Remembers which seat fitted each family. A seat is a place for one actor, and outlives it."""

    def __init__(self, seats: int) -> None:
        self.seats = seats
        self._holders: dict[Family, int] = {}

    def home(self, question: Any, index: int) -> int:
        """The seat that holds most of a question's fits. A new family goes where its node's other work goes."""
        if not (families := families_in(question)):
            return index % self.seats
        held = [self._holders[family] for family in families if family in self._holders]
        return Counter(held).most_common(1)[0][0] if held else families[0].node % self.seats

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

    def __init__(self, method: str, rows: int, questions: Sequence[Any], router: Router) -> None:
        self.method, self.rows, self.questions = method, rows, questions
        self.answers: dict[int, Any] = {}
        self.deaths = Counter[int]()
        """How many actors died while they held each question."""
        self.waiting = len(questions)
        self._queues = [deque[int]() for _ in range(router.seats)]
        for index, question in enumerate(questions):
            self._queues[router.home(question, index)].append(index)

    def take(self, seat: int, most: int, staffed: Container[int]) -> list[int]:
        """The next questions for an idle seat: those of empty seats, then its own, then half of the longest queue.

        A question that a dead actor held goes alone, so that one which kills every actor is found out.
        """
        orphans = (queue for owner, queue in enumerate(self._queues) if queue and owner not in staffed)
        queue = next(orphans, None) or self._queues[seat]
        if not queue:
            queue = max(self._queues, key=len)
            most = min(most, (len(queue) + 1) // 2)
        taken: list[int] = []
        while queue and len(taken) < most and not (taken and (taken[0] in self.deaths or queue[0] in self.deaths)):
            taken.append(queue.popleft())
        self.waiting -= len(taken)
        return taken

    def give_back(self, seat: int, indices: Sequence[int]) -> None:
        self._queues[seat].extendleft(reversed(indices))
        self.waiting += len(indices)
