"""What a regressor is."""

from dataclasses import dataclass, replace
from math import log
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors import tukey
from cgsearch.models.regressors.basis import Features
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array, standardise
from cgsearch.support.part import Part
from cgsearch.tables.table import ALL_ROWS, Rows

Residuals = Literal["in-sample", "cross-fitted", "split"]
Transform = Literal["none", "tukey-mse", "tukey-skew"]

PROBE = 0.25  # in standard deviations of the target: enough to move the splits of a tree


class Fit(NamedTuple):
    """All that a score learns from a regression."""

    errors: Array
    """Target minus prediction, in the target's units. Split residuals cover the first half of the rows alone."""
    cost: float = 0.0
    """What the fit's flexibility costs, in nats. Zero when the errors are cross-fitted."""


class Regressor(Part):
    """Turns a target and its parents into errors.

    A new regressor needs only a name and `predict`, and is then cross-fitted. One that knows the cost of its own fit
    also defines `smooth`, and makes "in-sample" its default. Both see columns of mean 0 and standard deviation 1.
    """

    residuals: Residuals = "cross-fitted"
    """Predict each row from all rows (in-sample), from the other folds (cross-fitted), or half from half (split)."""
    folds: int = Field(5, ge=2)
    """How many folds to cross-fit on."""
    transform: Transform = "none"
    """Raise each input to the power of least error (tukey-mse), or every column to that of least skew (tukey-skew)."""

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        """Learn the target from the inputs (rows by columns), and predict it for each row of the new inputs."""
        raise NotImplementedError

    def smooth(self, inputs: Array, target: Array, seed: int) -> Fit:
        """Fit and predict the same rows.

        By default each effective parameter costs log(n) / 2. Their number is Σ ∂ŷᵢ/∂yᵢ (Ye 1998), measured by
        fitting once more to a target with noise added.
        """
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], len(target))
        fitted = self.predict(inputs, target, inputs, seed)
        shift = self.predict(inputs, target + PROBE * signs, inputs, seed) - fitted
        return Fit(target - fitted, max(signs @ shift / PROBE, inputs.shape[1]) * log(len(target)) / 2)

    def smooth_parents(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        """`smooth` on columns of the table. Override it to share `@cached` work between targets."""
        return self.smooth(standard_inputs(work, parents), target, work.seed)

    def prepare(self, work: Workspace) -> Self:
        """Called once before a search: refuse a table that is too large, or settle settings that depend on it."""
        return self

    def fit(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        """Regress a target on columns of the table. With no parents, the errors are the centred target."""
        if self.transform == "tukey-skew":
            target = tukey.least_skewed(target)
        if not parents:
            return Fit(target[: self.rows_scored(len(target))] - target.mean())
        if self.transform == "tukey-mse":
            judge = self.with_residuals("in-sample" if self.residuals == "in-sample" else "split")
            inputs = tukey.least_error(work.table.design(parents), lambda x: judge.fit_inputs(work, target, x).errors)
            errors, cost = self.fit_inputs(work, target, inputs)
            return Fit(errors, cost + len(parents) * log(len(tukey.LADDER)) * (self.residuals == "in-sample"))
        if self.transform == "tukey-skew":
            return self.fit_inputs(work, target, np.apply_along_axis(tukey.least_skewed, 0, work.table.design(parents)))
        if self.residuals != "in-sample":
            return self.fit_inputs(work, target, work.table.design(parents))
        return _in_units(self.smooth_parents(work, standardise(target, ddof=1), parents), target)

    def features(self, work: Workspace, parents: Nodes) -> list[Features] | None:
        """Optional: features that the fit is a weighted sum of. With them, rows can be weighed and the fit stored."""
        return None

    def has_features(self, work: Workspace) -> bool:
        return self.residuals == "in-sample" and self.transform == "none" and self.features(work, ()) is not None

    def further_features(self, work: Workspace, parents: Nodes, errors: Array, rows: Rows) -> Features | None:
        """Optional: more features, which these errors of a fit to the first ones suggest."""
        return None

    def fit_inputs(self, work: Workspace, target: Array, inputs: Array) -> Fit:
        """Regress a target on any inputs (rows by columns), as they are."""
        x, y = standardise(inputs, ddof=1), standardise(target, ddof=1)
        if self.residuals == "in-sample":
            return _in_units(self.smooth(x, y, work.seed), target)
        if self.residuals == "split":
            half = self.rows_scored(len(y))
            return _in_units(Fit(y[:half] - self.predict(x[half:], y[half:], x[:half], work.seed)), target)
        return _in_units(Fit(y - self.held_out(x, y, work.seed)), target)

    def held_out(self, inputs: Array, target: Array, seed: int) -> Array:
        """Each row's prediction by a fit to other rows: by default, to the other folds."""
        folds, predictions = np.arange(len(target)) % self.folds, np.empty(len(target))
        for held in (folds == fold for fold in np.unique(folds)):
            predictions[held] = self.predict(inputs[~held], target[~held], inputs[held], seed)
        return predictions

    def with_residuals(self, residuals: Residuals) -> Self:
        return self.model_copy(update={"residuals": residuals})

    def rows_scored(self, rows: int) -> int:
        """How many of the first rows get an error."""
        return rows // 2 if self.residuals == "split" else rows


@dataclass(frozen=True, eq=False)
class Predictor:
    """The fit of a regressor without features. To predict, it learns again, so it cannot be stored."""

    work: Workspace
    parents: Nodes
    rows: Rows
    target: Array

    def fit(self) -> Fit:
        work = self.work
        if self.rows is ALL_ROWS:
            return work.regressor.fit(work, self.target, self.parents)
        return work.regressor.fit_inputs(work, self.target, work.table.design(self.parents)[self.rows])

    def __call__(self, rows: Array) -> Array:
        table, level, spread = self.work.table, self.target.mean(), self.target.std(ddof=1) or 1.0
        inputs, new = table.design(self.parents)[self.rows], replace(table, values=rows).design(self.parents)
        centres, widths = inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0), inputs.std(axis=0, ddof=1), 1)
        arguments = (inputs - centres) / widths, (self.target - level) / spread, (new - centres) / widths
        return level + spread * self.work.regressor.predict(*arguments, self.work.seed)


def standard_inputs(work: Workspace, parents: Nodes) -> Array:
    """Columns of the table as `predict` and `smooth` see them."""
    return standardise(work.table.design(parents), ddof=1)


def _in_units(fit: Fit, target: Array) -> Fit:
    return Fit(fit.errors * target.std(ddof=1), float(fit.cost))
