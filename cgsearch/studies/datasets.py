"""Public data sets that go by name. All come from the Tübingen cause-effect pairs.

Mooij, Peters, Janzing, Zscheischler and Schölkopf, "Distinguishing cause from effect using observational data:
methods and benchmarks", JMLR 17(32), 2016.
"""

import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from cgsearch.errors import UserError
from cgsearch.graphs.named import Graph
from cgsearch.support.arrays import Array

URL = "https://raw.githubusercontent.com/AlexImmer/loci/35933b2b38470c817f114c1d31308f41f39e4a99/data/Tuebingen/"
CHECKSUMS = files(__package__) / "tuebingen.sha256"
LEFT_OUT = {47, 52, 53, 54, 55, 70, 71, 105, 107}  # a side has several columns, or only two values
WEATHER = {
    1: ("altitude", "temperature"),
    2: ("altitude", "precipitation"),
    4: ("altitude", "sunshine"),
    3: ("longitude", "temperature"),
    20: ("latitude", "temperature"),
    21: ("longitude", "precipitation"),
}


class Pair(NamedTuple):
    name: str
    values: Array
    """The cause, then the effect."""
    weight: float


def tuebingen() -> Iterator[Pair]:
    """The 99 pairs of single, continuous columns. Pairs from one source share a weight of 1."""
    for number, cause, _, effect, _, weight in np.loadtxt(fetch("pairmeta.txt")):
        if number not in LEFT_OUT:
            yield Pair(f"pair{int(number):04}", _columns(int(number), int(cause) - 1, int(effect) - 1), float(weight))


def dwd() -> tuple[pd.DataFrame, Graph]:
    """349 stations of the Deutscher Wetterdienst, and the six pairs of columns whose direction is known."""
    columns = dict[str, Array]()
    for number, names in WEATHER.items():
        columns.update(zip(names, _columns(number, 0, 1).T, strict=True))
    return pd.DataFrame(columns), Graph(columns, WEATHER.values())


def fetch(name: str) -> Path:
    """A file in `$CGSEARCH_DATA/tuebingen`, or in the user's cache. It is downloaded only if it is not there."""
    import pooch

    folder = Path(os.environ.get("CGSEARCH_DATA") or pooch.os_cache("cgsearch")).expanduser() / "tuebingen"
    if not (folder / name).exists():
        checksums = dict(line.split()[::-1] for line in CHECKSUMS.read_text().splitlines())
        try:
            pooch.retrieve(URL + name, checksums[name], name, folder)
        except (OSError, ValueError) as error:
            raise UserError(f"{folder / name} is missing, and its download from {URL} failed: {error}") from None
    return folder / name


def _columns(number: int, cause: int, effect: int) -> Array:
    file = fetch(f"pair{number:04}.txt")
    try:
        return np.loadtxt(file, usecols=(cause, effect))
    except ValueError as error:
        raise UserError(f"{file} is damaged: {error} Delete it to have it downloaded again.") from None
