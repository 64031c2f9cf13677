import numpy as np

from cgsearch.arrays import Array


def row_order(values: Array) -> Array:
    return np.lexsort(values.T)[np.random.default_rng(0).permutation(len(values))]
