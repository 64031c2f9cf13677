"""Tukey's ladder of powers: x^λ for λ from -3 to 3, with log x at 0."""

from collections.abc import Callable

import numpy as np
from scipy.special import boxcox

from cgsearch.support.arrays import Array, standardise

LADDER = (1.0, 0.5, 1.5, 0.0, 2.0, -0.5, 2.5, -1.0, 3.0, -1.5, -2.0, -2.5, -3.0)  # ties go to the mildest
MARGIN = 0.1  # of a standard deviation


def power(values: Array, exponent: float) -> Array:
    """g ((x / g)^λ - 1) / λ, where g is the geometric mean of x.

    In this form the Jacobian is 1, so likelihoods compare across powers. A column that reaches zero or below is
    first shifted, to put its least value a tenth of a standard deviation above zero.
    """
    if values.min() <= 0:
        values = values - values.min() + MARGIN * values.std()
    centre = np.exp(np.log(values).mean())
    return centre * boxcox(values / centre, exponent)


def least_skewed(values: Array) -> Array:
    """The power of a column whose skewness is nearest to zero."""
    if not _can_bend(values):
        return values
    return min((power(values, rung) for rung in LADDER), key=lambda bent: abs(np.mean(standardise(bent) ** 3)))


def least_error(inputs: Array, errors: Callable[[Array], Array]) -> Array:
    """The inputs, each in turn raised to the power that leaves the least squared error."""
    for index, column in enumerate(inputs.T):
        if _can_bend(column):
            trials = (
                np.column_stack([inputs[:, :index], power(column, rung), inputs[:, index + 1 :]]) for rung in LADDER
            )
            inputs = min(trials, key=lambda trial: np.sum(errors(trial) ** 2))
    return inputs


def _can_bend(values: Array) -> bool:
    """Every power of a column with two values is the same column in other units."""
    return len(np.unique(values)) > 2
