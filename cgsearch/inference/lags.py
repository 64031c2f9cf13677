"""Between the inputs of a series, which the search sees as nodes, and the lagged edges that users see."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any, TypeVar

from cgsearch.execution import Problem, open_executor
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure
from cgsearch.inference.record import BareEdge, Edge, PairFrequency
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.climb import ascend
from cgsearch.tables.table import Table

Named = TypeVar("Named", bound=BareEdge | PairFrequency)


def through_time(rules: Rules, table: Table) -> Rules:
    """An arrow that is forbidden is so at every lag. The trend and seasons are parents of every column.

    Were they left to the search, a column with a strong season would be a cheaper stand-in for it.
    """
    nodes = [node for node in range(table.size) if node not in table.inputs and not table.grouping_of(node)]
    place = {name: node for node, name in enumerate(table.names)}
    clocks = [place[each.name] for each in table.timed if each.column is None]
    bans = [
        ([place[each.name]], [node for node in place.values() if _is_banned(rules, table, column, node)], FORWARD)
        for each in table.timed
        for column in [place.get(each.column or "")]
    ]
    most = None if rules.max_parents is None else rules.max_parents + len(clocks)
    rules = rules.narrowed(table.size, bans, [Move(clock, node, FORWARD) for clock in clocks for node in nodes])
    return Rules(rules.forbidden, rules.required, most)


def with_best_past(problem: Problem, graph: Structure) -> Structure:
    """A graph that a user gives is of one time. In a series it gains the lagged arrows that a climb finds."""
    table = problem.table
    if not table.timed:
        return graph
    own = [node for node in range(table.size) if node not in table.inputs]
    closed = [([a], [b], (FORWARD | BACKWARD | LINK) - graph.marks(a, b)) for a, b in combinations(own, 2)]
    rules = through_time(Rules(), table).narrowed(
        table.size,
        [*closed, (range(table.size), table.inputs, FORWARD | LINK)],
        [Move(*pair, graph.marks(*pair)) for pair in graph.pairs],
    )
    domain = Domain(AcyclicMixedGraphs(), table.size, rules)
    with open_executor(problem, workers=1) as executor:
        return ascend(Engine(problem, domain, executor), domain, domain.start())


def with_lags(entries: Iterable[Named], table: Table) -> list[Named]:
    """An edge from a column's past runs from that column, with a lag. One from the trend or a season is left out."""
    inputs, found = {each.name: each for each in table.timed}, []
    for entry in entries:
        if not (past := inputs.get(entry.source) or inputs.get(entry.target)):
            found.append(entry)
        elif past.column is not None:
            effect = entry.target if entry.source == past.name else entry.source
            changes: dict[str, Any] = {"source": past.column, "target": effect, "lag": past.lag}
            if isinstance(entry, PairFrequency):
                changes |= {"forward": 1.0, "backward": 0.0}
            elif isinstance(entry, Edge) and entry.grounds:
                changes["grounds"] = "time"
            found.append(entry.model_copy(update=changes))  # type: ignore[arg-type]
    # A column's value and its change may both be parents at one lag.
    once = {(e.source, e.target, e.lag, getattr(e, "kind", None)): e for e in reversed(found)}
    return [*once.values()][::-1]


def _is_banned(rules: Rules, table: Table, column: int | None, node: int) -> bool:
    """A trait has no time, and a column's own past is always allowed."""
    if table.grouping_of(node):
        return True
    return bool(rules.forbidden) and column not in (None, node) and bool(rules.forbidden[column or 0][node] & FORWARD)
