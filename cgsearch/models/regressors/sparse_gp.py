"""The default regressor."""

from pydantic import Field

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.base import Fit, Regressor, Residuals
from cgsearch.models.regressors.basis import Features, basis
from cgsearch.models.regressors.interactions import interacting, surface
from cgsearch.models.regressors.solving import Solver
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Rows, Table


class SparseGp(Regressor):
    """A low-rank Gaussian process: a line and a curve for each parent, and a surface over those that interact.

    Each piece learns its own prior variance, so a piece that the data do not need costs nothing.
    """

    name = "sparse-gp"

    residuals: Residuals = "in-sample"
    """Predict each row from all rows (in-sample), from the other folds (cross-fitted), or half from half (split)."""
    rank: int = Field(32, ge=0)
    """The most features of the surface for each parent in it, up to eight parents' worth. With 0, effects only add."""

    def features(self, work: Workspace, parents: Nodes) -> list[Features]:
        return [basis(work, parent) for parent in parents]

    def further_features(self, work: Workspace, parents: Nodes, errors: Array, rows: Rows) -> Features | None:
        found = interacting(work, parents, errors, rows) if self.rank and len(parents) > 1 else None
        return found and surface(work, found, self.rank)

    def smooth_parents(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        solution = Solver(work, parents).solve(target)
        return Fit(target - solution.fitted, solution.ridge.cost)

    def smooth(self, inputs: Array, target: Array, seed: int) -> Fit:
        return self.smooth_parents(Workspace(Table.of(inputs), self), target, tuple(range(inputs.shape[1])))

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        solver = Solver(Workspace(Table.of(inputs), self), tuple(range(inputs.shape[1])))
        return solver.solve(target).function(new_inputs)
