"""Fills a table's blanks before any score sees it, by stochastic structural EM (Friedman 1997; Celeux, Diebolt 1985).

It always uses the default model and no knowledge, so all scores and graphs are judged on one and the same table.
"""

from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from time import monotonic

import numpy as np
from numpy.random import Generator

from cgsearch.execution import open_executor
from cgsearch.execution.base import Problem, Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces.acyclic import ChainGraphs
from cgsearch.graphs.structure import FORWARD, LINK, Family
from cgsearch.models.completion import complete
from cgsearch.models.equations import Equations
from cgsearch.models.mechanisms import fit_mechanism
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import DEFAULT_BUDGET
from cgsearch.scores.evidence import Evidence
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.seen import counting_only, needless_arrows
from cgsearch.search.strategies.climb import ascend
from cgsearch.search.strategies.samples import SAMPLE_ROWS
from cgsearch.support.arrays import Array
from cgsearch.tables.blanks.stand_ins import blank_columns, with_stand_ins
from cgsearch.tables.table import Table

CHAINED_ROUNDS, NEW_PREDICTORS = 3, 2  # for each column, in each of those rounds
MOST_ROUNDS, SWEEPS = 3, 2
ENOUGH_WHOLE = 0.3  # the share of rows without a blank, for the first climb to use those alone
NEGLIGIBLE = 0.005  # each round leaves of the start's error about the share of a column that is blank


def fill_blanks(
    table: Table,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    workers: int | None = 1,
    deadline: float = inf,
    checkpoint: Path | None = None,
) -> tuple[Table, bool]:
    """The table with each `filled` cell drawn given the rest of its row, and whether there was time for all rounds."""
    if (blank := table.filled) is None or not blank.any():
        return table, True
    if table.timeline:  # values that were carried forward would be copies of their own past
        emptied = replace(table, values=np.where(blank & ~blank.all(axis=0), np.nan, table.values))
        table = replace(table, values=with_stand_ins(emptied, ()).values)
    rules = (
        Rules().narrowed(table.size, [(range(table.size), table.inputs, FORWARD | LINK)]) if table.inputs else Rules()
    )
    domain, rng = Domain(ChainGraphs(), table.size, rules), np.random.default_rng(seed)
    own = [node for node in blank_columns(table.values, blank) if node not in table.inputs]
    share = blank[:, own].mean(axis=0).max(initial=0)
    with suppress(TimeIsUp):
        table = _chained(table, blank, rng, budget, deadline)
        for number in range(sum(share**power > NEGLIGIBLE for power in range(1, MOST_ROUNDS + 1))):
            worker = Worker(problem := Problem(table, Evidence(), SparseGp(), seed, budget))
            # The first draws blur the shapes that tell a direction, and a wrong one would be drawn into the next.
            if not number and len(whole := np.flatnonzero(~blank.any(axis=1))) > ENOUGH_WHOLE * table.rows:
                climber = Worker(replace(problem, table=table.take(whole)))
            else:
                climber = worker
            folder = checkpoint and checkpoint / f"filling-{number}"
            with open_executor(climber.problem, workers, checkpoint=folder, worker=climber) as executor:
                engine = Engine(climber.problem, domain, executor, deadline).sample(SAMPLE_ROWS)
                # Each climb starts afresh, so that no edge stays only because an earlier one had it.
                graph = ascend(engine, domain, ascend(engine, domain.first_stage(), domain.start()))
            # An arrow that only its effect's filled cells support would be drawn into them again.
            needless = needless_arrows(counting_only(table, ~blank, budget), graph, own)
            equations = Equations.fit(worker.workspace(table.rows), graph.apply(*needless))
            table = _recorded(table, blank, complete(equations, table.values, blank, rng, SWEEPS, table.weights))
        return table, True
    return table, False


def _chained(table: Table, blank: Array, rng: Generator, budget: int, deadline: float) -> Table:
    """A start that needs no graph: each column is drawn from its best predictors, as fitted where it was seen.

    An input, such as the past of a series, has no mechanism in any graph, and so keeps these draws.
    """
    families = [Family(node, ()) for node in blank_columns(table.values, blank)]
    for _ in range(CHAINED_ROUNDS):
        work, values = counting_only(table, ~blank, budget), table.values.copy(order="F")
        for place, (node, parents) in enumerate(families):
            if monotonic() > deadline:
                raise TimeIsUp
            new = [other for other, _ in Evidence().parent_prospects(work, families[place]) if other not in parents]
            families[place] = Family(node, tuple(sorted([*parents, *new[:NEW_PREDICTORS]])))
            rows, mechanism = blank[:, node], fit_mechanism(work, families[place])
            values[rows, node] = mechanism.value(values[rows], rng.standard_normal(rows.sum()))
        table = _recorded(table, blank, values)
    return table


def _recorded(table: Table, blank: Array, values: Array) -> Table:
    """The table with these values as they would have been written down: as coarsely, and one for a whole group."""
    for node in np.flatnonzero(blank.any(axis=0) & ~blank.all(axis=0)).tolist():
        rows = blank[:, node]
        if not table.levels[node]:
            values[rows, node] = _rounded(values[rows, node], np.unique(values[~rows, node]))
        if grouping := table.grouping_of(node):
            values[rows, node] = values[grouping.firsts[grouping.codes[rows]], node]
    values.setflags(write=False)
    return replace(table, values=values)


def _rounded(drawn: Array, seen: Array) -> Array:
    """Whole steps from the nearest value seen. A column keeps its sign, and strays no further than its own range."""
    if len(seen) < 2:
        return np.full(len(drawn), seen[0])
    low, high, step = seen[0], seen[-1], max(np.diff(seen).min(), 1e-9 * np.median(np.diff(seen)))
    drawn = drawn.clip(2 * low - high, 2 * high - low)
    nearest = seen[((seen[1:] + seen[:-1]) / 2).searchsorted(drawn)]
    rounded = nearest + step * ((drawn - nearest) / step).round()
    return np.where((low >= 0) & (rounded < step / 2), low, rounded)
