"""How stable a graph is: the same search on random parts of the table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from math import ceil, inf
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cgsearch.execution import Problem, open_executor, spread
from cgsearch.execution.checkpoint import Journal
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Pair, Structure
from cgsearch.inference.conclusion import bare_edges
from cgsearch.inference.lags import with_lags
from cgsearch.inference.record import Bootstrap, PairFrequency, Record
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.filling import fill_blanks
from cgsearch.search.strategies.base import Strategy
from cgsearch.tables.table import Table

# A resample with replacement holds this share of the rows. Its repeats would look like spikes to a density, and would
# leak across folds, so each row is taken once.
SHARE = 0.632


def add_bootstrap(
    record: Record,
    problem: Problem,
    domain: Domain,
    strategy: Strategy,
    resamples: int,
    workers: int | None = None,
    ray: str | None = None,
    deadline: float = inf,
    progress: bool | None = None,
    checkpoint: Path | None = None,
) -> Record:
    """The result with its edges' frequencies. Cut short, it is unfinished and counts the resamples that were done."""
    if not record.finished:
        return record
    rows = ceil(SHARE * problem.table.rows)
    search = partial(_search, problem, domain, strategy, rows, inf if ray else deadline)  # other hosts, other clocks
    needs = [problem.score, problem.regressor, strategy]
    graphs = []
    with suppress(TimeIsUp, KeyboardInterrupt), ExitStack() as stack:

        def run(numbers: Sequence[int]) -> Iterator[Structure]:
            return stack.enter_context(closing(spread(search, numbers, workers, ray, deadline, needs)))

        if checkpoint:
            settings = {"space": domain.space, "strategy": strategy, "rules": domain.rules}
            journal = stack.enter_context(closing(Journal(checkpoint / "bootstrap", problem, settings)))
            jobs: Iterator[Structure] = map(Structure._make, journal.through("resample", range(resamples), run))
        else:
            jobs = run(range(resamples))
        silent = None if progress is None else not progress
        for graph in tqdm(jobs, "Bootstrap", resamples, leave=False, disable=silent, unit="resample"):
            graphs.append(graph)
    bootstrap = summarise(graphs, domain, problem.table, rows) if graphs else None
    return record.model_copy(update={"bootstrap": bootstrap, "finished": len(graphs) == resamples})


def summarise(graphs: Sequence[Structure], domain: Domain, table: Table, rows: int) -> Bootstrap:
    names = table.names
    votes = defaultdict[Pair, Counter[int]](Counter)
    for graph in graphs:
        for pair in graph.pairs:
            votes[pair][graph.marks(*pair)] += 1
    pairs = []
    for (a, b), ways in sorted(votes.items(), key=lambda item: (-item[1].total(), item[0])):
        shares = {
            name: sum(count for marks, count in ways.items() if marks & mark) / ways.total()
            for name, mark in (("forward", FORWARD), ("backward", BACKWARD), ("undirected", LINK))
        }
        pairs.append(PairFrequency(source=names[a], target=names[b], presence=ways.total() / len(graphs), **shares))
    majority = {pair: ways for pair, ways in votes.items() if 2 * ways.total() > len(graphs)}
    consensus = bare_edges(_consensus(majority, domain), table)
    return Bootstrap(resamples=len(graphs), rows=rows, pairs=with_lags(pairs, table), consensus=consensus)


def _search(
    problem: Problem, domain: Domain, strategy: Strategy, rows: int, deadline: float, resample: int
) -> Structure:
    rng = np.random.default_rng([problem.seed, resample])
    problem = replace(problem, table=problem.table.resample(rows, rng), seed=int(rng.integers(2**31)))
    problem = replace(problem, table=fill_blanks(problem.table, problem.seed, problem.cache_bytes, 1, deadline)[0])
    with open_executor(problem, workers=1) as executor:
        engine = Engine(problem, domain, executor, deadline)
        strategy.search(engine)
    return engine.ranking.entries[0].graph


def _consensus(votes: dict[Pair, Counter[int]], domain: Domain) -> Structure:
    """Join each pair in its most frequent way that the domain still admits, the most frequent edges first."""
    graph, joined = domain.start(), set[Pair]()
    ballots = sorted((-count, pair, marks) for pair, ways in votes.items() for marks, count in ways.items())
    for _, pair, marks in ballots:
        if pair not in joined and domain.admits(graph, move := Move(*pair, marks)):
            graph = graph.apply(move)
            joined.add(pair)
    return graph
