"""Hidden drivers that act on many columns, which may have edges among themselves as well."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from math import sqrt

import numpy as np

from cgsearch.execution.base import Problem
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Block
from cgsearch.graphs.structure import FORWARD, LINK, Family, Move, Nodes, Structure
from cgsearch.models.latent.factors import Errors, fit_factors
from cgsearch.models.workspace import Workspace
from cgsearch.scores.base import DECISIVE
from cgsearch.scores.prior import HIDDEN_PRICE
from cgsearch.search.proposals import COARSENESS, Proposal
from cgsearch.search.ranking import Scored
from cgsearch.search.widening import HiddenCause, Widened, fresh_names
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table
from cgsearch.tables.timeline import Input
from cgsearch.wording import lag_name

FEWEST = 5  # columns for each driver
MOST = 5  # drivers
PROMISING = 0.65  # the share of the columns' total correlation that drivers must explain, to be worth a climb
PROMISING_IN_SERIES = 0.35  # where the columns' own past has taken up much of a slow driver
WORTH_ANOTHER = 0.05  # of what they explain: a climb that falls further behind gets no second try
PRICE = 7.0  # nats: about what a driver's arrow to one column costs


def with_drivers(
    plain: Widened,
    work: Workspace,
    among: Nodes,
    taken: Sequence[str],
    rows: int,
    to_beat: float,
    climb: Callable[[Widened, int], Scored],
) -> Widened | Proposal | None:
    """The search with a draw of each driver as a further column, if a `climb` on the first `rows` then scores more.

    Drivers that only come close are a proposal, which casts doubt on the edges that they would replace.

    For draws h from any q(h | x), the evidence of a graph in which h is hidden is at least

        its score with h seen  -  KL(q ‖ independent draws).

    Unlike a mean, a draw makes no columns dependent given it, so the search may join them as it likes.
    """
    table, among = work.table, tuple(node for node in among if not work.table.levels[node])
    if len(among) <= FEWEST or not all(plain.domain.rules.allow(a, b, LINK) for a, b in combinations(among, 2)):
        return None
    errors = Errors.of(work, [Family(node, _own_past(table, node)) for node in among])
    gains = rows * errors.gains()
    count = int((gains - PRICE * len(among) * np.arange(len(gains)))[: min(len(among) // FEWEST, MOST) + 1].argmax())
    if not count or (explained := gains[count]) < (PROMISING_IN_SERIES if table.timeline else PROMISING) * gains[-1]:
        return None

    def attempt(number: int, errors: Errors, count: int) -> tuple[Widened, Structure, float, list[int]]:
        """The search with this many drivers, its climb, what that gains, and the drivers that it has use for."""
        draws, information = fit_factors(work, errors, count)
        wider, drivers = _widened(plain.problem, plain.domain, draws, taken), range(table.size, table.size + count)
        start = wider.domain.start().apply(*(Move(driver, node, FORWARD) for driver in drivers for node in among))
        graph, score = climb(wider._replace(start=start), number)
        used = [node for node in drivers if len(graph.children[node]) >= FEWEST]
        return wider, graph, score - information * rows - HIDDEN_PRICE * count - to_beat, used

    margin = DECISIVE + sqrt(rows * count)  # what the luck of the draws may give
    wider, graph, gain, kept = attempt(0, errors, count)
    if (
        kept and gain > -2 * margin - WORTH_ANOTHER * explained
    ):  # this fit allows for the edges that the first has shown
        families = [Family(node, tuple(other for other in graph.parents[node] if other < table.size)) for node in among]
        wider, graph, gain, kept = attempt(1, Errors.of(work, families), count := len(kept))
    if gain < 0 or len(kept) < count:
        families = [graph.family(node) for node in among if not set(kept).isdisjoint(graph.parents[node])]
        return Proposal(tuple(families), min(gain, 0), DECISIVE + COARSENESS * explained, frozenset(graph.pairs))
    causes = [HiddenCause(h, Proposal(tuple(map(graph.family, graph.children[h])), gain, margin)) for h in kept]
    required = [Move(h, node, FORWARD) for h in kept for node in graph.children[h]]
    domain = replace(wider.domain, rules=wider.domain.rules.narrowed(graph.size, [], required))
    return Widened(wider.problem, domain, causes, graph)


def _own_past(table: Table, node: int) -> Nodes:
    """With the trend and the seasons."""
    return tuple(table.names.index(each.name) for each in table.timed if each.column in (None, table.names[node]))


def _widened(problem: Problem, domain: Domain, draws: Array, taken: Sequence[str]) -> Widened:
    """A driver follows nothing but its own past."""
    table = _with_columns(problem.table, draws, taken)
    nodes, new = range(table.size), range(domain.size, table.size)
    forbidden: list[Block] = [(new, table.inputs, FORWARD)]
    pasts = dict(zip(new, new[len(draws) :], strict=False))
    forbidden += [([other for other in nodes if other != pasts.get(node)], [node], FORWARD | LINK) for node in new]
    rules = domain.rules.narrowed(table.size, forbidden)
    return Widened(replace(problem, table=table), Domain(domain.space, table.size, rules), [])


def _with_columns(table: Table, draws: Array, taken: Sequence[str]) -> Table:
    """In a series, each driver's last value is an input too. Where that is unknown, its mean stands in."""
    names = fresh_names(len(draws), [*taken, *table.names])
    wider = table.with_columns(dict(zip(names, draws, strict=True)))
    if not table.timeline:
        return wider
    earlier, inputs = table.timeline.earlier(1), [Input(lag_name(name, 1, False), name, 1) for name in names]
    pasts = {each.name: np.where(earlier < 0, 0, own[earlier]) for each, own in zip(inputs, draws, strict=True)}
    nodes = range(wider.size, wider.size + len(pasts))
    return replace(wider.with_columns(pasts), inputs=(*table.inputs, *nodes), timed=(*table.timed, *inputs))
