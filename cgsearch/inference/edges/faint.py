"""Dependences that are sure, and yet too faint for an edge."""

import numpy as np

from cgsearch.graphs.structure import Structure, reach
from cgsearch.inference.record import Faint
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.workspace import Workspace

SURE = 8.0  # nats, beside the log of the number of pairs
FAINT = 0.2  # a stronger correlation is a misfit, which the check reports


def faint_dependences(work: Workspace, graph: Structure) -> list[Faint]:
    """The pairs without an edge whose noises are correlated beyond doubt, the strongest first.

    Noises that a path of links joins are correlated by the model.
    """
    table = work.table
    fits = {node: fit_family(work, graph.family(node)) for node in range(graph.size) if node not in table.inputs}
    noises = {node: fit.scores[0] for node, fit in fits.items() if fit.scores[0] is not None}
    nodes, matrix = list(noises), np.array(list(noises.values())).reshape(len(noises), table.rows)
    products, squares = (matrix @ matrix.T).astype(float), matrix * matrix
    sure = np.triu(products**2 > 2 * (SURE + 2 * np.log(table.size)) * (squares @ squares.T + 1e-9), 1)
    found = []
    for i, j in np.argwhere(sure):
        a, b, product = nodes[i], nodes[j], products[i, j]
        if not graph.marks(a, b) and b not in reach([a], graph.neighbours) and abs(product) < FAINT * table.rows:
            found.append(Faint(source=table.names[a], target=table.names[b], correlation=product / table.rows))
    return sorted(found, key=lambda faint: -round(abs(faint.correlation), 6))
