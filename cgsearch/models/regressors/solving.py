"""Generalised least squares on a regressor's features."""

from collections.abc import Callable
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrs

from cgsearch.graphs.structure import Nodes
from cgsearch.models.functions import Axis, Bumps, Sum
from cgsearch.models.regressors.basis import Features, weighted_sum
from cgsearch.models.regressors.ridge import Ridge, fit_ridge
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.tables.table import ALL_ROWS, Rows


class Solution(NamedTuple):
    fitted: Array
    parts: list[Features]
    features: Array
    """Those of the parts on the rows that count, whitened."""
    ridge: Ridge
    level: float
    information: float
    """The mean precision that the fit took a row to have."""
    gram: Array | None = None
    """Of the features, where the rows weighed the same."""

    @property
    def function(self) -> Sum:
        """Beyond the table it runs on with the slopes of the plane that is nearest to it, which curves cannot tell."""
        function = weighted_sum(self.parts, self.ridge.weights, self.level)
        places = [place for place, part in enumerate(self.parts) if isinstance(part.source, Bumps)]
        if not places:
            return function
        lines = self.features[np.cumsum([0, *(len(part.values) for part in self.parts)])[places]]
        lines = lines - lines.mean(axis=1, keepdims=True)
        slopes = dposv(lines @ lines.T + np.eye(len(lines)), lines @ self.fitted)[1].tolist()
        onward = (slope - float(function.weights[place][1]) for slope, place in zip(slopes, places, strict=True))
        return replace(function, onward=tuple(onward))

    @property
    def bend(self) -> float:
        """About the nats that it gains by curves and surfaces, beyond what their parameters would by chance."""
        straight = [
            isinstance(part.source, Axis) * part.sizes[0] > place
            for part in self.parts
            for place in range(len(part.values))
        ]
        gains = np.square(self.ridge.weights * self.ridge.root.diagonal()) / (2 * self.ridge.variance)
        return float(gains.sum() - gains[straight].sum()) - (self.ridge.parameters - sum(straight)) / 2

    def unwhitened(self, rows: Rows) -> Array:
        """f on these rows of the table."""
        return self.level + self.ridge.weights @ _stacked(self.parts, rows, len(self.fitted)).astype(float)

    def promise(self, slopes: Array, information: float) -> float:
        """½ gᵀH⁻¹g: what a Newton step would gain, given the slopes of the rows' log-likelihoods in the fit."""
        ridge = self.ridge
        gradient = self.features @ (slopes - slopes.mean()).astype(np.float32)
        gradient = gradient - ridge.ridges * ridge.weights / ridge.variance
        return (
            float(gradient @ dpotrs(ridge.root, gradient, lower=1)[0])
            * ridge.variance
            / 2
            * self.information
            / information
        )


class Solver(NamedTuple):
    """Regresses targets on some parents, over the rows that count."""

    work: Workspace
    parents: Nodes
    rows: Rows = ALL_ROWS
    whiten: Callable[[Array], Array] | None = None
    """A linear map along the last axis that makes the rows independent. Targets and fits are of whitened rows."""

    def solve(self, target: Array, precision: Array | None = None, start: Solution | None = None) -> Solution:
        """The fit to the regressor's features, and to its further ones where they add to the evidence.

        `precision` is 1 / each row's variance. By default they have one variance, which is learnt.
        """
        first = self._fit(start.parts, target, precision, start) if start else self.first(target)
        return self.extended(first, target, precision)

    def first(self, target: Array) -> Solution:
        """Without further features."""
        return self._fit(self.work.regressor.features(self.work, self.parents) or [], target, None, None)

    def extended(self, first: Solution, target: Array, precision: Array | None = None) -> Solution:
        """A fit to this target with further features, unless it has them or they do not pay."""
        regressor, work = self.work.regressor, self.work
        if len(first.parts) > len(regressor.features(work, self.parents) or []):
            return first
        errors = target - first.fitted
        slopes = errors if precision is None else errors * precision
        if not (more := regressor.further_features(work, self.parents, slopes, self.rows)):
            return first
        joint = self._fit([*first.parts, more], target, precision, first)
        left = target - joint.fitted
        if precision is None:
            gain = len(target) / 2 * log((errors @ errors + 1e-300) / (left @ left + 1e-300))
        else:
            gain = (errors * errors - left * left) @ precision / 2
        return joint if gain > joint.ridge.cost - first.ridge.cost else first

    def _fit(self, parts: list[Features], target: Array, precision: Array | None, start: Solution | None) -> Solution:
        features = self._features(parts, len(target), start)
        sizes, updates = [size for part in parts for size in part.sizes], 2 if start else 4
        even = precision is None or not np.ptp(precision)
        if even and self.rows is ALL_ROWS and not self.whiten:  # the features are centred already
            variance = None if precision is None else 1 / float(precision[0])
            known = start and start.ridge.ridges * (variance / start.ridge.variance if variance else 1)
            gram = start.gram if start and start.features is features else None
            gram = features @ features.T if gram is None else gram
            level = float(target.sum()) / len(target)
            ridge = fit_ridge(features, target - level, sizes, updates, known, variance, gram)
            fitted = ridge.weights @ features + np.float64(level)
            return Solution(fitted, parts, features, ridge, level, 1 / ridge.variance, gram)
        known = start and start.ridge.ridges / (1 if precision is None else start.ridge.variance)
        ones = np.ones(len(target), np.float32)
        weights = np.ones(len(target)) if precision is None else precision
        if self.whiten:
            ones = self.whiten(ones)
        shares, roots = weights * ones / (weights @ (ones * ones)), np.sqrt(weights).astype(np.float32)
        means, level = features @ shares.astype(np.float32), float(target @ shares)
        white = (features - means[:, None] * ones) * roots
        ridge = fit_ridge(
            white, (target - level * ones) * roots, sizes, updates, known, None if precision is None else 1
        )
        level -= float(ridge.weights @ means)
        fitted = ridge.weights @ features + np.float64(level) * ones
        return Solution(fitted, parts, features, ridge, level, float(weights.mean()) / ridge.variance)

    def _features(self, parts: list[Features], count: int, start: Solution | None) -> Array:
        """Whitened. The parts begin with those of the start, whose features are ready."""
        if start and len(parts) == len(start.parts):
            return start.features
        new = _stacked(parts[len(start.parts) if start else 0 :], self.rows, count)
        new = self.whiten(new) if self.whiten else new
        return np.concatenate([start.features, new]) if start else new


def _stacked(parts: list[Features], rows: Rows, count: int) -> Array:
    return np.concatenate([part.values[:, rows] for part in parts]) if parts else np.empty((0, count), np.float32)
