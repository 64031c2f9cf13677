"""Between the inputs of a series, which the search sees as nodes, and the lagged edges that users see."""

from collections.abc import Iterable
from typing import Any, TypeVar

from cgsearch.inference.record import BareEdge, Edge, PairFrequency
from cgsearch.tables.table import Table

Named = TypeVar("Named", bound=BareEdge | PairFrequency)


def with_lags(entries: Iterable[Named], table: Table) -> list[Named]:
    """An edge from a column's past runs from that column, with a lag. One from the trend or a season is left out."""
    inputs, found = {each.name: each for each in table.timed}, []
    for entry in entries:
        if not (past := inputs.get(entry.source) or inputs.get(entry.target)):
            found.append(entry)
        elif past.column is not None:
            effect = entry.target if entry.source == past.name else entry.source
            changes: dict[str, Any] = {"source": past.column, "target": effect, "lag": past.lag}
            if isinstance(entry, PairFrequency):
                changes |= {"forward": 1.0, "backward": 0.0}
            elif isinstance(entry, Edge) and entry.grounds:
                changes["grounds"] = "time"
            found.append(entry.model_copy(update=changes))  # type: ignore[arg-type]
    # A column's value and its change may both be parents at one lag.
    once = {(e.source, e.target, e.lag, getattr(e, "kind", None)): e for e in reversed(found)}
    return [*once.values()][::-1]
