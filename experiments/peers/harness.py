"""Serves a peer's method to `cgsearch run`. It runs in the peer's environment, so it imports nothing of cgsearch."""

import json
import sys
from contextlib import redirect_stdout
from time import perf_counter

import numpy as np
import pandas as pd


def serve(reader=None, /, **methods):
    """Answer each request with the method named on the command line.

    A method takes an array and a seed. It returns the arrows and the undirected edges as pairs of column numbers.
    With another `reader`, it takes what that returns beside the names.
    For a series, it returns the lagged arrows too, as (cause, effect, lag).
    """
    method = methods[sys.argv[1]]
    for line in sys.stdin:
        request = json.loads(line)
        names, values = (reader or read)(request["data"], request["seed"])
        np.random.seed(request["seed"])  # noqa: NPY002 (some peers draw from the global generator)
        with redirect_stdout(sys.stderr):
            start = perf_counter()
            arrows, links, *more = method(values, request["seed"])
            seconds = perf_counter() - start
        arrows, links = ([(names[int(a)], names[int(b)]) for a, b in pairs] for pairs in (arrows, links))
        lagged = [(names[int(a)], names[int(b)], int(lag)) for triples in more for a, b, lag in triples]
        print(json.dumps({"directed": arrows, "undirected": links, "lagged": lagged, "seconds": seconds}), flush=True)


def read(path, seed):
    """Standardised columns in random order, so that neither scale nor position tells the causal order."""
    frame = pd.read_csv(path).sample(frac=1, axis="columns", random_state=seed)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = np.where(frame[name].isna(), np.nan, pd.factorize(frame[name], sort=True)[0])
    return list(frame), ((frame - frame.mean()) / frame.std()).to_numpy(float)


def read_regimes(path, seed):
    """The rows of each regime, the control first, and the column that each one's label names, if any."""
    names, values = read(path, seed)
    if "regime" not in names:  # as in the table that warms a method up
        return names, ([values], [[]])
    labels = pd.read_csv(path)["regime"]
    values = np.delete(values, names.index("regime"), axis=1)
    names.remove("regime")
    regimes = ["control", *sorted(set(labels) - {"control"})]
    targets = [[names.index(regime)] if regime in names else [] for regime in regimes]
    return names, ([values[labels == regime] for regime in regimes], targets)
