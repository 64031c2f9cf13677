"""Whether the fitted model fits the table at all."""

from collections.abc import Sequence

import numpy as np

from cgsearch.graphs.structure import Structure
from cgsearch.inference.check.independence import LEAST_ROWS, Worst, worst_tests
from cgsearch.inference.check.serial import with_serial_test
from cgsearch.inference.curves import Description, describe_fit
from cgsearch.inference.record import Check, NodeCheck, NodeFit
from cgsearch.models.equations import Equations
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

LEVEL = 0.05
MOST_ROWS = 1000  # more would cost time, and would find misfits too slight to matter
ALL_POINTS = 20_000  # in the charts of one report


def check_model(work: Workspace, graph: Structure, equations: Equations) -> tuple[Check | None, list[NodeFit]]:
    """The check, or None if the rows are too few, and the fitted curves."""
    if work.table.rows < LEAST_ROWS:
        return None, []
    table = work.table.take(slice(MOST_ROWS))
    points = int(np.clip(ALL_POINTS // (len(graph.arrows) + graph.size), 30, 150))
    mechanisms = {node: mechanism for node, mechanism in enumerate(equations.mechanisms) if mechanism}
    fits = {
        node: describe_fit(table, graph.family(node), mechanism, points)
        for node, mechanism in mechanisms.items()
        if graph.parents[node]
    }
    whole = {node: _noise(work, graph, equations, node) for node in mechanisms}
    noises = {node: noise[: table.rows] for node, noise in whole.items()}
    worst = worst_tests(table, graph, noises, {node: fit.fitted for node, fit in fits.items()})
    nodes = [_node_check(table.names, node, fits.get(node), worst.get(node)) for node in mechanisms]
    if timeline := work.table.timeline:
        checked = zip(nodes, whole.values(), strict=True)
        nodes = [with_serial_test(check, noise, timeline, len(nodes), MOST_ROWS) for check, noise in checked]
    return Check(rows=table.rows, level=LEVEL, nodes=nodes), [fit.charts for fit in fits.values()]


def _node_check(names: Sequence[str], node: int, fit: Description | None, test: Worst | None) -> NodeCheck:
    return NodeCheck(
        node=names[node],
        explained=fit.explained if fit else None,
        p_value=test.p_value if test else None,
        depends_on=names[test.partner] if test else None,
        in_spread=bool(test and test.in_spread),
        passed=not test or test.p_value >= LEVEL,
    )


def _noise(work: Workspace, graph: Structure, equations: Equations, node: int) -> Array:
    """A draw from each row's interval, which is standard normal if the model holds. NaN where a row does not count."""
    rows, noise = work.table.rows_of(node), np.full(work.table.rows, np.nan)
    normals = Normals(fit_family(work, graph.family(node)).bounds.astype(float))
    if graph.neighbours[node] and not work.table.groupings and (joint := equations.mechanisms[node]):
        normals = joint.noise(work.table.values[rows])
    # The seed comes from the values, so that it does not change with the column's name.
    rng = np.random.default_rng(np.unique(work.table.column(node)[:64], return_inverse=True)[1].tolist())
    noise[rows] = normals.draws(rng.uniform(size=len(normals.masses)))
    return noise
