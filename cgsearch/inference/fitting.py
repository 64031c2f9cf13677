"""From a graph to the model that users get."""

from cgsearch.graphs.structure import Structure
from cgsearch.models.causal_model import CausalModel
from cgsearch.models.equations import Equations
from cgsearch.models.forward import Dynamics
from cgsearch.models.variables import Variable
from cgsearch.models.workspace import Workspace
from cgsearch.tables import Prepared
from cgsearch.tables.table import Table


def for_mechanisms(work: Workspace) -> Workspace:
    """A mechanism needs an error for every row, which split residuals do not give."""
    if work.regressor.residuals != "split":
        return work
    return Workspace(work.table, work.regressor.with_residuals("cross-fitted"), work.seed, work.cache)


def fit_model(work: Workspace, graph: Structure, prepared: Prepared) -> CausalModel:
    table = work.table
    control = {table.names[regime.node]: table.levels[regime.node][0]} if (regime := table.regime) else {}
    return CausalModel(
        variables_of(prepared, table),
        Equations.fit(work, graph),
        prepared.nodes,
        prepared.constants,
        control,
        Dynamics.of(table),
    )


def variables_of(prepared: Prepared, table: Table | None = None) -> tuple[Variable, ...]:
    table = table or prepared.table
    return tuple(
        Variable.of(name, levels, prepared.exponents.get(name, 0), column)
        for name, levels, column in zip(table.names, table.levels, table.values.T, strict=True)
    )
