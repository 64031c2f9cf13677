"""What the inputs of a series may cause, and which of them a user's own graph gains."""

from itertools import combinations

from cgsearch.execution import Problem, open_executor
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.climb import ascend
from cgsearch.tables.table import Table


def through_time(rules: Rules, table: Table) -> Rules:
    """An arrow that is forbidden is so at every lag. The trend and seasons are parents of every column.

    Were they left to the search, a column with a strong season would be a cheaper stand-in for it.
    """
    nodes = [node for node in range(table.size) if node not in table.inputs and not table.grouping_of(node)]
    place = {name: node for node, name in enumerate(table.names)}
    clocks = [place[each.name] for each in table.timed if each.column is None]
    bans = [([place[each.name]], _barred(rules, table, place.get(each.column or "")), FORWARD) for each in table.timed]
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


def _barred(rules: Rules, table: Table, column: int | None) -> list[int]:
    """The nodes that a column's past may not cause. A trait has no time, and a column's own past is always allowed."""
    nodes = range(table.size)
    forbidden = rules.forbidden[column] if rules.forbidden and column is not None else [0] * table.size
    return [node for node in nodes if table.grouping_of(node) or (node != column and forbidden[node] & FORWARD)]
