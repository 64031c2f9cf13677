"""A result as tables: DataFrames, and CSV in which no cell is a formula."""

import csv
import logging
import re
from io import StringIO
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from cgsearch.errors import unknown
from cgsearch.inference.record import BareEdge, Edge, Kind, Possibility, Record
from cgsearch.wording import counted

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

# A spreadsheet that splits at semicolons or tabs ignores quotes that open in mid-cell, so quoting would not do.
FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@-])|^(?=[\t\r])')


def edge_columns(record: Record) -> list[str]:
    return [*sorted(Edge.model_fields, key="lag".__eq__), *(("found", "same_way") if record.bootstrap else ())]


def edge_rows(record: Record) -> list[dict[str, Any]]:
    rows = [edge.model_dump(exclude={"lag"}) | {"lag": edge.lag} for edge in record.edges]
    if record.bootstrap:
        for row, (found, same_way) in zip(rows, record.frequencies(record.edges), strict=True):
            row.update(found=found, same_way=same_way)
    return rows


def to_frame(record: Record) -> "pd.DataFrame":
    return _frame(edge_rows(record), Edge, edge_columns(record))


def probabilities_frame(record: Record) -> "pd.DataFrame":
    return _frame([each.model_dump() for each in record.probabilities], Possibility, list(Possibility.model_fields))


def _frame(rows: list[dict[str, Any]], entry: type[BareEdge], columns: list[str]) -> "pd.DataFrame":
    """With the same types whether or not there are rows, or figures are missing."""
    import pandas as pd

    kinds = {name: field.annotation for name, field in entry.model_fields.items()}
    words = [name for name, kind in kinds.items() if kind is str or get_origin(kind) is Literal]
    types = {name: kinds[name] if kinds.get(name) in (bool, int) else float for name in columns if name not in words}
    return pd.DataFrame(rows, columns=columns).astype(types)


def to_adjacency(record: Record, kind: Kind, guess: bool) -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    if kind not in get_args(Kind):
        raise unknown("kind of edge", kind, get_args(Kind))
    number = {name: node for node, name in enumerate(record.nodes)}
    matrix = np.zeros((len(number), len(number)), int if guess else float)
    if lagged := sum(edge.lag > 0 for edge in record.edges):
        log.warning("The matrix holds one step of the series, and leaves out %s.", counted(lagged, "lagged arrow"))
    edges = [edge for edge in record.edges if not edge.lag]
    for edge in sorted(edges, key=lambda edge: edge.reading != "undecided"):  # at a bow, what is known wins
        a, b = number[edge.source], number[edge.target]
        if edge.reading == "undecided" and not guess:
            matrix[a, b] = matrix[b, a] = np.nan
        elif edge.kind == kind:
            matrix[a, b], matrix[b, a] = 1, kind == "undirected"
    return pd.DataFrame(matrix, index=record.nodes, columns=record.nodes)


def inert(cell: Any) -> Any:
    """A CSV cell in which no spreadsheet finds a formula, whichever separator it splits at."""
    return FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def to_csv(record: Record) -> str:
    rows = ([*row.values(), edge.reading] for row, edge in zip(edge_rows(record), record.edges, strict=True))
    return _csv([[*edge_columns(record), "reading"], *rows])


def frame_to_csv(frame: "pd.DataFrame") -> str:
    return _csv([list(frame), *frame.to_numpy(object).tolist()])


def _csv(rows: list[list[Any]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()  # without the mark, Excel garbles UTF-8
