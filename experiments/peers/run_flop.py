"""FLOP, from the package flopsearch, with a BIC penalty of 2 and 50 restarts."""

import numpy as np
from flopsearch import flop
from harness import serve


def search(values, seed):
    """marks[i, j] is 1 for i -> j, and 2 for an edge without a direction."""
    marks = flop(np.ascontiguousarray(values), 2.0, restarts=50)
    return np.argwhere(marks == 1), np.argwhere(marks == 2)


serve(flop=search)
