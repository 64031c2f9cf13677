"""From the user's data to a `Table`, with a record of all that was done to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np

from cgsearch.errors import unknown
from cgsearch.table import Table
from cgsearch.tables.order import row_order


@dataclass(frozen=True)
class Prepared:
    table: Table
    nodes: tuple[str, ...]
    notices: list[str]
    kinds: dict[str, str]
    determined: list[tuple[str, ...]]
    left_out: dict[str, str] = field(default_factory=dict)


def prepare(
    data: Any,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    types: Mapping[str, str] | None = None,
) -> Prepared:
    import pandas as pd

    frame = pd.read_csv(data, sep=None, engine="python") if isinstance(data, str | PathLike) else pd.DataFrame(data)
    frame = frame.rename(columns=str)
    for name in [*(columns or ()), *(exclude or ())]:
        if name not in frame:
            raise unknown("column", name, frame)
    frame = frame[[name for name in columns or frame if name not in (exclude or ())]].replace("*", None).dropna()
    kinds, values, levels = {}, {}, {}
    for name, column in frame.items():
        labels, codes = np.unique(column, return_inverse=True)
        kinds[name] = "constant" if len(labels) == 1 else "category" if len(labels) == 2 else "number"
        if not pd.api.types.is_numeric_dtype(column) and len(labels) > 1:
            kinds[name] = "category"
        values[name], levels[name] = (column, ()) if kinds[name] == "number" else (codes, tuple(map(str, labels)))
    names = tuple(sorted(name for name in frame if kinds[name] != "constant"))
    matrix = np.array([values[name] for name in names], float).T
    matrix = np.asfortranarray(matrix[row_order(matrix)])
    matrix.setflags(write=False)
    return Prepared(Table(names, matrix, tuple(levels[name] for name in names)), tuple(frame), [], kinds, [])
