"""The default regressor."""

import numpy as np
from pydantic import Field

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.base import Fit, Regressor, Residuals, Whiten
from cgsearch.models.regressors.basis import feature_groups
from cgsearch.models.regressors.interactions import interacting, surface_groups
from cgsearch.models.regressors.ridge import Ridge, fit_ridge
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table


class SparseGp(Regressor):
    """A low-rank Gaussian process: a line and a curve for each parent, and a surface over those that interact.

    Each piece learns its own prior variance, so a piece that the data do not need costs nothing.
    """

    name = "sparse-gp"

    residuals: Residuals = "in-sample"
    """Predict each row from all rows (in-sample), from the other folds (cross-fitted), or half from half (split)."""
    rank: int = Field(32, ge=0)
    """Features of the surface for each parent in it, up to eight parents' worth. With 0, effects only add."""

    def smooth_parents(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        features, ridge = self.solve(work, target, parents)
        return Fit(target - ridge.weights @ features, ridge.cost)

    def smooth(self, inputs: Array, target: Array, seed: int) -> Fit:
        return self.smooth_parents(Workspace(Table.of(inputs), self), target, tuple(range(inputs.shape[1])))

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        work = Workspace(Table.of(np.vstack([inputs, new_inputs])), self)
        features, ridge = self.solve(work, target - target.mean(), tuple(range(inputs.shape[1])))
        fitted = ridge.weights @ features
        return fitted[len(target) :] - fitted[: len(target)].mean() + target.mean()

    def fit_weighted(self, work: Workspace, target: Array, parents: Nodes, whiten: Whiten) -> Fit | None:
        if self.residuals != "in-sample" or self.transform != "none":
            return None
        features, ridge = self.solve(work, target, parents, whiten)
        return Fit(target - ridge.weights @ features, ridge.cost)

    def solve(self, work: Workspace, target: Array, parents: Nodes, whiten: Whiten = np.asarray) -> tuple[Array, Ridge]:
        """Features for all rows, and their fit to a centred target for the first rows, once both are whitened.

        The features are each parent's `basis` in turn and then, where it adds to the evidence, the surface.
        """
        rows, target = len(target), whiten(target)
        groups = [group for parent in parents for group in feature_groups(work, parent)]
        additive = np.concatenate(groups)
        ridge = fit_ridge(white := whiten(additive[:, :rows]), target, list(map(len, groups)))
        if self.rank and len(parents) > 1:
            errors = target - ridge.weights @ white
            if joined := interacting(work, errors, parents):
                groups += surface_groups(work, joined, self.rank)
                features = np.concatenate(groups)
                white = whiten(features[:, :rows])
                joint = fit_ridge(white, target, list(map(len, groups)), updates=2, known=ridge.ridges)
                left = target - joint.weights @ white
                if rows / 2 * np.log((errors @ errors) / (left @ left)) > joint.cost - ridge.cost:
                    return features, joint
        return additive, ridge
