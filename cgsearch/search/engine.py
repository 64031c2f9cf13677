"""Splits graphs into terms, remembers their values, and sends the missing ones to an executor."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain
from math import fsum, inf
from time import monotonic
from typing import Any, Self

import numpy as np

from cgsearch.execution.base import Executor, Problem, Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.structure import Family, Move, Pair, Structure
from cgsearch.models.workspace import ENTRY_BYTES
from cgsearch.scores.base import Prospects
from cgsearch.search.ranking import Ranking, Scored


class TimeIsUp(Exception):
    """The time limit has passed. The ranking holds the best graphs so far."""


Step = Callable[["Engine", Structure, Any], Any]


class Engine:
    """All that a strategy sees: a domain of graphs, their scores, and random numbers."""

    worker: Worker
    """Within a step of `each`, the one that runs it."""

    def __init__(
        self,
        problem: Problem,
        domain: Domain,
        executor: Executor,
        deadline: float = inf,
        on_batch: Callable[["Engine"], None] | None = None,
        start: Structure | None = None,
    ) -> None:
        self.domain = domain
        self.rng = np.random.default_rng(problem.seed)
        self.rows = problem.table.rows
        self.has_likelihood = problem.score.is_likelihood
        self.ranking = Ranking()
        self.trace: list[tuple[int, float]] = []
        """(graphs tried, score) at each new best."""
        self.deadline = deadline
        """On the clock of `time.monotonic`."""
        self.findings: dict[Hashable, Any] = {}
        """What a search has worked out from many scores, for whoever needs it next."""
        self.start = start
        """A good graph to climb from, if one is known."""
        self._score = problem.score
        self._table = problem.table
        self._executor = executor
        self._on_batch = on_batch
        self._sample: Self | None = None
        self._tally = Counter[str]()
        self._capacity = problem.cache_bytes // ENTRY_BYTES // 4
        self._answers = defaultdict[tuple[str, int], dict[Hashable, Any]](dict)

    def scores(self, graphs: Sequence[Structure]) -> list[float]:
        """The score of each graph. Those that belong to the domain enter the ranking."""
        nodes = range(self.domain.size)
        totals = self._totals([list(self._score.terms(graph, nodes)) for graph in graphs])
        for graph, total in zip(graphs, totals, strict=True):
            self._tally["graphs"] += 1
            if self.ranking.wants(total) and self.domain.contains(graph):
                self.ranking.add(Scored(graph, total))
                if not self.trace or total > self.trace[-1][1]:
                    self.trace.append((self._tally["graphs"], total))
        return totals

    def gains(self, changes: Sequence[tuple[Structure, Sequence[Move]]]) -> list[float]:
        """For each graph and moves, the score after the moves less that before, from the terms they touch alone."""
        afters, befores, keys, touched = [], {}, [], dict[Hashable, frozenset[int]]()
        for graph, moves in changes:
            if (nodes := touched.get(pairs := (id(graph), *[move[:2] for move in moves]))) is None:
                nodes = touched[pairs] = frozenset(graph.touched(moves))
            afters.append(list(self._score.terms(graph.apply(*moves), nodes)))
            keys.append(key := (id(graph), nodes))  # many moves start from the same terms
            if key not in befores:
                befores[key] = list(self._score.terms(graph, nodes))
        totals = self._totals([*afters, *befores.values()])
        before = dict(zip(befores, totals[len(afters) :], strict=True))
        self._tally["graphs"] += len(changes)
        return [after - before[key] for after, key in zip(totals, keys, strict=False)]

    def each(self, function: Step, graph: Structure, items: Sequence[Any]) -> list[Any]:
        """`function(engine, graph, item)` for each item, side by side. It may rank no graph and draw no number.

        The function stands at the top of a module, and returns numbers and lists of them.
        """
        answers = []
        for answer, tried in self._executor.run(_Task(function, graph, self.domain, self), self.rows, items):
            answers.append(answer)
            self._tally["graphs"] += tried
            self.pulse()
        return answers

    def parent_prospects(self, families: Sequence[Family]) -> list[Prospects | None]:
        """See `Score.parent_prospects`."""
        known = self._ask("parent_prospects", families)
        return [known[family] for family in families]

    def sketch(self, family: Family) -> Prospects | None:
        """See `Score.sketch`."""
        return self._ask("sketch", [family])[family]

    def link_prospects(self, graph: Structure) -> list[Pair] | None:
        """See `Score.link_prospects`."""
        return self._ask("link_prospects", [graph])[graph]

    def misfits(self, families: Sequence[Family]) -> list[float]:
        """See `Score.misfit`."""
        known = self._ask("misfit", families)
        return [known[family] for family in families]

    def margin(self, pair: Pair, evidence: float, links_lost: int) -> float:
        """See `Score.margin`. Filled rows only repeat what the others say, so it widens by their share."""
        seen = max(self._table.share_seen(*pair), 1e-9)
        return self._score.margin(self._table, pair, evidence, links_lost) / seen

    def sample(self, rows: int) -> Self:
        """An engine on a random sample of the rows, for a cheap first search. It has a ranking of its own."""
        if self._sample and self._sample.rows == min(rows, self.rows):
            return self._sample
        self._sample = sample = copy(self)
        sample.rows, sample.ranking, sample.trace = min(rows, self.rows), Ranking(), []
        return sample

    def within(self, domain: Domain) -> Self:
        """The same engine on another domain."""
        other = copy(self)
        other.domain = domain
        return other

    def salvage(self) -> None:
        """After a search was stopped, rank the best graph found on a sample, or else the start, whatever the time."""
        graphs = [entry.graph for entry in self._sample.ranking.entries[:1]] if self._sample else []
        deadline, self.deadline = self.deadline, inf
        self.scores(graphs if graphs or self.ranking.entries else [self.start or self.domain.start()])
        self.deadline = deadline

    def counts(self) -> Counter[str]:
        """Graphs tried, terms computed, fits and cache hits so far."""
        return self._tally + self._executor.counts()

    @property
    def tried(self) -> int:
        """How many graphs have been scored, in whole or by their gain."""
        return self._tally["graphs"]

    def _totals(self, sums: list[list[Hashable]]) -> list[float]:
        known = self._ask("value", chain.from_iterable(sums))
        return [fsum(map(known.__getitem__, terms)) for terms in sums]

    def _ask(self, method: str, questions: Iterable[Hashable]) -> dict[Hashable, Any]:
        """The answers to a method of the score, with those to these questions among them."""
        self.pulse()
        known = self._answers[method, self.rows]
        if len(known) > self._capacity:
            known.clear()
        questions = list(questions)
        missing = list(dict.fromkeys([question for question in questions if question not in known]))
        self._tally["cache_hits"] += len(questions) - len(missing)
        if missing:
            for question, answer in zip(missing, self._executor.run(method, self.rows, missing), strict=True):
                known[question] = answer
                self._tally["terms"] += 1
                self.pulse()
        return known

    def pulse(self) -> None:
        """Raise `TimeIsUp` if it is, and show progress."""
        if monotonic() > self.deadline:
            raise TimeIsUp
        if self._on_batch:
            self._on_batch(self)


@dataclass(eq=False)
class _Task:
    """A step of a search. In the driver it uses the search's own engine, and any other worker keeps one for it."""

    function: Step
    graph: Structure
    domain: Domain
    engine: Engine | None = None

    def __call__(self, worker: Worker, rows: int, item: Any) -> tuple[Any, int]:
        if not (self.engine or Engine in worker.notes):
            worker.notes[Engine] = Engine(worker.problem, self.domain, worker)
        engine = self.engine or worker.notes[Engine]
        own, before = engine.within(self.domain), engine.tried
        own.rows, own.worker = rows, worker
        answer = self.function(own, self.graph, item)
        tried = engine.tried - before
        engine._tally["graphs"] = before  # `each` counts them, wherever they were tried
        return answer, tried

    def __reduce__(self) -> tuple[Any, ...]:
        return _Task, (self.function, self.graph, self.domain)

    def __str__(self) -> str:
        return self.function.__name__

    def __repr__(self) -> str:
        return f"{self} on {self.graph}"
