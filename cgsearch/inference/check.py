"""Whether the model X = g(parents) + error, on a given graph, fits the table at all."""

from dataclasses import replace

import numpy as np

from cgsearch.graphs.structure import Structure, reach
from cgsearch.inference.curves import describe_fit
from cgsearch.inference.held_out import HeldOut, graph_errors
from cgsearch.inference.independence import worst_tests
from cgsearch.inference.record import Check, NodeCheck, NodeFit
from cgsearch.models.workspace import Workspace
from cgsearch.tables.table import Table

LEVEL = 0.05
LEAST_ROWS = 30
MOST_ROWS = 1000  # more would cost time, and would find misfits too slight to matter
ALL_POINTS = 20_000  # in the charts of one report


def check_model(table: Table, graph: Structure) -> tuple[Check | None, list[NodeFit]]:
    """The check, or None if too few rows are independent, and the fitted curves.

    The fits are by the default regressor, whichever one the search used: a failure should speak of the graph.
    """
    if table.rows < LEAST_ROWS:
        return None, []
    independent = table
    for place in range(len(table.groupings)):
        independent = independent.take(independent.groupings[place].firsts)
    testable = independent.rows >= LEAST_ROWS
    work = Workspace(replace(independent if testable else table, groupings=()).take(slice(MOST_ROWS)), HeldOut())
    ancestors = [reach(parents, graph.parents) for parents in graph.parents]
    errors = graph_errors(work, graph, ancestors)
    points = int(np.clip(ALL_POINTS // (len(graph.arrows) + graph.size), 30, 150))
    children = [node for node in range(graph.size) if graph.parents[node]]
    fits = {node: describe_fit(work, graph.family(node), errors[node].logged, points) for node in children}
    charts = [fit.charts for fit in fits.values()]
    if not testable:
        return None, charts
    worst = worst_tests(work.table, graph, ancestors, errors, {node: fit.fitted for node, fit in fits.items()})
    nodes = [
        NodeCheck(
            node=name,
            explained=fits[node].explained if node in fits else None,
            p_value=test.p_value if test else None,
            depends_on=table.names[test.partner] if test else None,
            in_spread=bool(test and test.in_spread),
            passed=not test or test.p_value >= LEVEL,
        )
        for node, name in enumerate(table.names)
        for test in [worst.get(node)]
    ]
    return Check(rows=work.table.rows, level=LEVEL, nodes=nodes), charts
