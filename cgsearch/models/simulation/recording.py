"""What happens to true values on their way into a table."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from cgsearch.models.simulation.noise import noise_scale
from cgsearch.models.simulation.settings import Simulation
from cgsearch.support.arrays import Array, standardise

BLUR = 0.5  # the noise in a choice of rows, so that high and low values overlap


def share_of(size: int, share: float, rng: Generator) -> list[int]:
    return rng.permutation(size)[: round(share * size)].tolist()


def distorted(values: Array, rng: Generator) -> Array:
    """An exponential, a saturating or a cubic curve. Each rises, so the ranks stay. No exponent passes 4."""
    curves = np.exp(values / max(1, values.max() / 4)), np.arctan(2 * values), values**3 + values
    return standardise(curves[rng.integers(len(curves))])


def noisy(values: Array, rng: Generator) -> Array:
    return standardise(values + noise_scale(rng) * rng.normal(size=len(values)))


def bounded(values: Array, rng: Generator) -> Array:
    """A floor, a ceiling or both, each of which holds 10% to 30% of the rows."""
    low, high = rng.uniform(0.1, 0.3, 2) * rng.choice([(1, 0), (0, 1), (1, 1)])
    return values.clip(*np.quantile(values, [low, 1 - high]))


def rounded(values: Array, rng: Generator) -> Array:
    """Whole numbers, with two to five steps in a standard deviation."""
    return np.round(values * rng.uniform(2, 5))


def ratings(values: Array, rng: Generator) -> Array:
    """1 to 3, 5 or 7, in uneven shares."""
    shares = rng.dirichlet(np.full(rng.choice([3, 5, 7]), 5))
    return 1.0 + np.quantile(values, shares.cumsum()[:-1]).searchsorted(values)


def record(data: pd.DataFrame, model: Simulation, rng: Generator) -> pd.DataFrame:
    """Select the rows, spoil the numbers and blank the cells. The rows keep their labels."""
    if model.selection:
        data = data[_highest(data.sample(2, axis="columns", random_state=rng), model.rows, rng)].copy()
    numbers = data.select_dtypes("number").columns
    for spoil in distorted, noisy, bounded, rounded, ratings:
        for name in numbers[share_of(len(numbers), getattr(model, spoil.__name__), rng)]:
            data[name] = spoil(data[name].to_numpy(), rng)
    if model.blanks_where_high:
        driver, *others = rng.permutation(data.columns)
        for name in others[: model.blank_columns]:
            data[name] = data[name].mask(_highest(data[[driver]], round(model.blanks_where_high * len(data)), rng))
    return data.mask(rng.random(data.shape) < model.blanks) if model.blanks else data


def _highest(columns: pd.DataFrame, count: int, rng: Generator) -> Array:
    """A mask of the rows in which the sum of the columns, with some noise, is highest. Labels count by their order."""
    values = columns.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    height = standardise(values.to_numpy(float)).sum(axis=1) + BLUR * rng.normal(size=len(columns))
    return (-height).argsort().argsort() < count
