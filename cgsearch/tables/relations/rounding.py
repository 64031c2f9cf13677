"""Whether the errors of a fit among columns are no more than their rounding leaves."""

from typing import NamedTuple

import numpy as np

from cgsearch.support.arrays import Array, joint_codes, standardise
from cgsearch.tables.groups.traits import are_even


class View(NamedTuple):
    """A column, or its logarithm."""

    node: int
    raw: Array
    logged: bool

    @property
    def values(self) -> Array:
        return np.log(self.raw) if self.logged else self.raw

    @property
    def steps(self) -> Array:
        return _rounding_steps(self.raw) / (self.raw if self.logged else 1)


def is_rounding(errors: Array, views: list[View], weights: Array) -> bool:
    """Rounding to a step s leaves errors of variance s²/12, and none beyond s/2.

    A column whose rounding would leave more than we see was not rounded: a dose of 1, 2, 3 is exact, and the noise in
    its effect is real.
    """
    steps = [abs(weight) * view.steps / view.values.std() for weight, view in zip([1, *weights], views, strict=True)]
    slack = 1.3 + 3 * (errors**2).std() / errors.var() / np.sqrt(len(errors))
    rounded = [step for step in steps if (step**2).mean() / 12 < slack * errors.var()]
    misfit = 5 * errors.std() * np.sqrt(len(views) / len(errors))  # the weights are estimates
    small = errors.var() < slack * sum((step**2).mean() / 12 for step in rounded)
    bounds = np.sum(rounded, axis=0) / 2 + np.zeros(len(errors))
    near = abs(errors) <= bounds + misfit
    if not (small and near.mean() > 0.997):
        return False
    return _can_fit(errors[near], standard_scores(views[1:])[near], bounds[near])


def _can_fit(errors: Array, terms: Array, bounds: Array) -> bool:
    """Whether some change of the weights brings every error within its bound. Noise of the same variance has tails."""
    from scipy.optimize import linprog

    design, errors, bounds = np.c_[np.ones(len(terms)), terms], errors / errors.std(), bounds / errors.std()
    limits = np.r_[errors, -errors] + np.tile(1.05 * bounds + 0.01, 2)
    return linprog(np.zeros(design.shape[1]), np.r_[design, -design], limits, bounds=(None, None)).success


def standard_scores(views: list[View]) -> Array:
    return standardise(np.array([view.values for view in views]).T)


def _rounding_steps(values: Array) -> Array:
    """For each value, the step to which the column may have been rounded: a grid, or a number of significant digits."""
    gaps = np.diff(np.unique(values))
    if len(gaps) < 2 or are_even(joint_codes([values])):  # years or doses, each as often as the next, were not measured
        return np.zeros(len(values))
    decades = 10 ** np.floor(np.log10(np.where(values == 0, abs(values).max(), abs(values))))
    significant = (decades / 10**digits for digits in range(9))
    step = next((step for step in significant if _are_whole(values / step)), np.zeros(len(values))) * (values != 0)
    grids = [gaps.min(), *10 ** (np.floor(np.log10(gaps.min() * 1.001)) - np.arange(6))]
    return np.maximum(step, next((grid for grid in grids if _are_whole(gaps / grid)), 0))


def _are_whole(values: Array) -> bool:
    return bool((abs(values - values.round()) < 1e-3).all())
