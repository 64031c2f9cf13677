"""Which worker gets which question."""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Sequence
from typing import Any

from cgsearch.execution.base import Method, families_in


class Batch:
    """Questions, by their index, in one queue for each seat; and the answers so far."""

    def __init__(self, method: Method, rows: int, questions: Sequence[Any], seats: int) -> None:
        self.method, self.rows, self.questions = method, rows, questions
        self.kind = str(method), rows
        self.answers: dict[int, Any] = {}
        self.deaths = Counter[int]()
        """How many workers died while they held each question."""
        self._queues = defaultdict[int, deque[int]](deque)
        self.waiting, home = len(questions), 0
        for index, question in enumerate(questions):
            # A node keeps to one seat. A term of several nodes follows the one before it, whose new fit it needs.
            if seats > 1 and (nodes := [family.node for family in families_in(question)]) and home not in nodes:
                home = nodes[0]
            self._queues[home % seats].append(index)

    def take(self, seat: int, most: int, staffed: Container[int]) -> list[int]:
        """The next questions for an idle seat: those of empty seats, then its own, then the longest queue's end.

        A question that a dead worker held goes alone, so that one which kills every worker is found out.
        """
        orphans = [queue for owner, queue in self._queues.items() if queue and owner not in staffed]
        queue = orphans[0] if orphans else self._queues[seat]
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
