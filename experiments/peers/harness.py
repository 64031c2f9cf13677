"""Serves a peer's method to `cgsearch run`. It runs in the peer's environment, so it imports nothing of cgsearch."""

import json
import sys
from contextlib import redirect_stdout
from time import perf_counter

import numpy as np
import pandas as pd


def serve(**methods):
    """Answer each request with the method named on the command line.

    A method takes an array and a seed. It returns the arrows and the undirected edges as pairs of column numbers.
    """
    method = methods[sys.argv[1]]
    for line in sys.stdin:
        request = json.loads(line)
        names, values = read(request["data"], request["seed"])
        np.random.seed(request["seed"])  # noqa: NPY002 (some peers draw from the global generator)
        with redirect_stdout(sys.stderr):
            start = perf_counter()
            arrows, links = method(values, request["seed"])
            seconds = perf_counter() - start
        arrows, links = ([(names[int(a)], names[int(b)]) for a, b in pairs] for pairs in (arrows, links))
        print(json.dumps({"directed": arrows, "undirected": links, "seconds": seconds}), flush=True)


def read(path, seed):
    """Standardised columns in random order, so that neither scale nor position tells the causal order."""
    frame = pd.read_csv(path).sample(frac=1, axis="columns", random_state=seed)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name], sort=True)[0]
    return list(frame), ((frame - frame.mean()) / frame.std()).to_numpy(float)
