"""An order of the rows that looks random, yet depends on their values alone."""

from collections.abc import Sequence

import numpy as np

from cgsearch.support.arrays import Array, standardise

SEED = 918_273_645
TIE = 1e-11  # in standard deviations: values this close may become equal when a column is rescaled


def row_order(columns: Sequence[Array], categorical: Sequence[bool], labels: Sequence[Array] = ()) -> Array:
    """Sort the rows, then shuffle them by a fixed permutation, so that equal rows scatter too.

    The sort must not see names, units or signs. So each standardised column z takes its sign and its turn as a sort
    key from its skewness within the table, mean(z · Σ z²), where the sum runs over all columns. Equal rows go by their
    `labels`.
    """
    keys = list(zip(columns, categorical, strict=True))
    radius = sum(_standard(*key) ** 2 for key in keys)
    skews = np.array([np.round((_standard(*key) * radius).mean(), 7) for key in keys])
    ranks = np.zeros(len(columns[0]), np.int64)
    for place in np.argsort(-abs(skews), kind="stable"):
        values = _standard(*keys[place]) * (-1 if skews[place] < 0 else 1)
        ranks = _dense_ranks(ranks * len(ranks) + _dense_ranks(np.where(np.isnan(columns[place]), len(ranks), values)))
        if ranks.max() == len(ranks) - 1:
            break
    # RandomState, unlike Generator, promises the same stream in every version of NumPy.
    return np.lexsort([*labels, ranks])[np.random.RandomState(SEED).permutation(len(ranks))]


def _standard(values: Array, categorical: bool) -> Array:
    if (blank := np.isnan(values)).any():  # a blank stands at the mean
        standard = np.zeros(len(values))
        standard[~blank] = _standard(values[~blank], categorical)
        return standard
    if categorical:  # number the categories by how common they are, whatever they are called
        codes = values.astype(int)
        values = np.bincount(codes).argsort(kind="stable").argsort()[codes]
    return standardise(values)


def _dense_ranks(values: Array) -> Array:
    order = values.argsort()
    ranks = np.zeros(len(values), np.int64)
    ranks[order[1:]] = np.cumsum(np.diff(values[order]) > TIE)
    return ranks
