"""Least squares."""

from math import log

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.models.regressors.base import Fit, Regressor, Residuals
from cgsearch.models.regressors.basis import Features, basis
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array


class Linear(Regressor):
    """Ordinary least squares. In-sample, each coefficient costs log(n) / 2."""

    name = "linear"

    residuals: Residuals = "in-sample"

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        centre = inputs.mean(axis=0)
        return target.mean() + (new_inputs - centre) @ np.linalg.lstsq(inputs - centre, target)[0]

    def smooth(self, inputs: Array, target: Array, seed: int) -> Fit:
        return Fit(target - self.predict(inputs, target, inputs, seed), inputs.shape[1] * log(len(target)) / 2)

    def features(self, work: Workspace, parents: Nodes) -> list[Features]:
        return [features.first(features.sizes[0]) for features in (basis(work, parent) for parent in parents)]
