"""Whether the fitted model fits the table at all."""

import numpy as np

from cgsearch.graphs.structure import Structure, reach
from cgsearch.inference.check.independence import LEAST_ROWS, worst_tests
from cgsearch.inference.check.serial import with_serial_test
from cgsearch.inference.curves import describe_fit
from cgsearch.inference.record import Check, Faint, NodeCheck, NodeFit
from cgsearch.models.equations import Equations
from cgsearch.models.mechanisms import fit_mechanism
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

LEVEL = 0.05
MOST_ROWS = 1000  # more would cost time, and would find misfits too slight to matter
SURE = 8.0  # nats, beside the log of the number of pairs
FAINT = 0.2  # a stronger correlation is a misfit, which the check reports
ALL_POINTS = 20_000  # in the charts of one report


def check_model(work: Workspace, graph: Structure, equations: Equations) -> tuple[Check | None, list[NodeFit]]:
    """The check, or None if the rows are too few, and the fitted curves."""
    if work.table.rows < LEAST_ROWS:
        return None, []
    table, points = (
        work.table.take(slice(MOST_ROWS)),
        int(np.clip(ALL_POINTS // (len(graph.arrows) + graph.size), 30, 150)),
    )
    mechanisms = {node: mechanism for node, mechanism in enumerate(equations.mechanisms) if mechanism}
    fits = {
        node: describe_fit(table, graph.family(node), mechanism, points)
        for node, mechanism in mechanisms.items()
        if graph.parents[node]
    }
    whole = {node: _noise(work, graph, equations, node) for node in mechanisms}
    noises = {node: noise[: table.rows] for node, noise in whole.items()}
    worst = worst_tests(table, graph, noises, {node: fit.fitted for node, fit in fits.items()})
    nodes = [
        NodeCheck(
            node=table.names[node],
            explained=fits[node].explained if node in fits else None,
            p_value=test.p_value if test else None,
            depends_on=table.names[test.partner] if test else None,
            in_spread=bool(test and test.in_spread),
            passed=not test or test.p_value >= LEVEL,
        )
        for node in mechanisms
        for test in [worst.get(node)]
    ]
    if timeline := work.table.timeline:
        nodes = [
            with_serial_test(*each, timeline, len(nodes), MOST_ROWS) for each in zip(nodes, whole.values(), strict=True)
        ]
    return Check(rows=table.rows, level=LEVEL, nodes=nodes), [fit.charts for fit in fits.values()]


def faint_dependences(work: Workspace, graph: Structure) -> list[Faint]:
    """The pairs without an edge whose noises are correlated beyond doubt, the strongest first.

    Noises that a path of links joins are correlated by the model.
    """
    table = work.table
    fits = {node: fit_mechanism(work, graph.family(node)) for node in range(graph.size) if node not in table.inputs}
    noises = {node: fit.scores[0] for node, fit in fits.items() if fit.scores[0] is not None}
    nodes, matrix = list(noises), np.array(list(noises.values())).reshape(len(noises), table.rows)
    products, squares = (matrix @ matrix.T).astype(float), matrix * matrix
    sure = np.triu(products**2 > 2 * (SURE + 2 * np.log(table.size)) * (squares @ squares.T + 1e-9), 1)
    found = [
        Faint(source=table.names[a], target=table.names[b], correlation=products[i, j] / table.rows)
        for i, j in np.argwhere(sure)
        for a, b in [(nodes[i], nodes[j])]
        if not graph.marks(a, b) and b not in reach([a], graph.neighbours) and abs(products[i, j]) < FAINT * table.rows
    ]
    return sorted(found, key=lambda faint: -round(abs(faint.correlation), 6))


def _noise(work: Workspace, graph: Structure, equations: Equations, node: int) -> Array:
    """A draw from each row's interval, which is standard normal if the model holds. NaN where a row does not count."""
    rows, noise = work.table.rows_of(node), np.full(work.table.rows, np.nan)
    normals = Normals(fit_mechanism(work, graph.family(node)).bounds.astype(float))
    if graph.neighbours[node] and not work.table.groupings and (joint := equations.mechanisms[node]):
        normals = joint.noise(work.table.values[rows])
    # The seed comes from the values, so that it does not change with the column's name.
    rng = np.random.default_rng(np.unique(work.table.column(node)[:64], return_inverse=True)[1].tolist())
    noise[rows] = normals.draws(rng.uniform(size=len(normals.masses)))
    return noise
