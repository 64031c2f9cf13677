"""GIES, from the package gies, with its Gaussian BIC. It takes every target as known and set outright."""

import numpy as np
from gies import fit_bic
from harness import read_regimes, serve


def search(regimes, seed):
    """marks[i, j] is 1 for i -> j; an edge without a direction has both cells."""
    marks = fit_bic(*regimes)[0] != 0
    return np.argwhere(marks & ~marks.T), np.argwhere(np.triu(marks & marks.T))


serve(read_regimes, gies=search)
