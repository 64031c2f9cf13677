"""From a graph to the model that users get."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cgsearch.graphs.structure import Structure
from cgsearch.models.causal_model import CausalModel
from cgsearch.models.completion import complete
from cgsearch.models.equations import Equations
from cgsearch.models.forward import Dynamics
from cgsearch.models.variables import Variable
from cgsearch.models.workspace import Workspace
from cgsearch.search.widening import HiddenCause
from cgsearch.tables import Prepared
from cgsearch.tables.table import Table

REFITS = 3  # of a model and its hidden causes' draws, in turn


def for_mechanisms(work: Workspace) -> Workspace:
    """A mechanism needs an error for every row, which split residuals do not give."""
    if work.regressor.residuals != "split":
        return work
    return Workspace(work.table, work.regressor.with_residuals("cross-fitted"), work.seed, work.cache)


def fit_model(work: Workspace, graph: Structure, prepared: Prepared) -> CausalModel:
    table = work.table
    control = {table.names[regime.node]: table.levels[regime.node][0]} if (regime := table.regime) else {}
    variables, equations = variables_of(prepared, table), Equations.fit(work, graph)
    return CausalModel(variables, equations, prepared.nodes, prepared.constants, control, Dynamics.of(table))


def variables_of(prepared: Prepared, table: Table | None = None) -> tuple[Variable, ...]:
    table = table or prepared.table
    return tuple(
        Variable.of(name, levels, prepared.exponents.get(name, 0), column)
        for name, levels, column in zip(table.names, table.levels, table.values.T, strict=True)
    )


def with_draws(work: Workspace, graph: Structure, causes: Sequence[HiddenCause]) -> Workspace:
    """The table with a draw of each hidden cause in place of its mean, which a model needs.

    Where a cause has other edges than those to its own columns, it is drawn again given them.
    """
    if not (causes := [cause for cause in causes if cause.draws is not None]):
        return work
    values = np.array(work.table.values, order="F")
    blank = np.zeros(values.shape, bool)
    for node, proposal, draws in causes:
        values[:, node] = draws
        blank[:, node] = graph.adjacent(node) != set(proposal.nodes)
    rng = np.random.default_rng(work.seed)
    work = Workspace(replace(work.table, values=values), work.regressor, work.seed, work.cache)
    for _ in range(REFITS if blank.any() else 0):
        values = complete(Equations.fit(work, graph), values, blank, rng, weights=work.table.weights)
        work = Workspace(replace(work.table, values=values), work.regressor, work.seed, work.cache)
    return work
