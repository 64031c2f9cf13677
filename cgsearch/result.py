"""What a search returns."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cgsearch.files import FilePath
from cgsearch.graph import Graph
from cgsearch.output import saving
from cgsearch.output.record import Record, read_record
from cgsearch.output.text import to_text

if TYPE_CHECKING:
    import pandas as pd


class Ranked(NamedTuple):
    graph: Graph
    score: float


class Result:
    """The best graph, and how far to trust it. `record` holds everything, as in result.json."""

    def __init__(self, record: Record) -> None:
        self.record = record

    @cached_property
    def graph(self) -> Graph:
        """The best graph. Its undecided edges are guesses: see `edges`."""
        return self.record.graph(self.record.edges)

    @property
    def score(self) -> float:
        """Higher is better."""
        return self.record.score

    @cached_property
    def ranking(self) -> list[Ranked]:
        """The best graphs seen, best first."""
        return [Ranked(self.record.graph(entry.edges), entry.score) for entry in self.record.ranking]

    @property
    def edges(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([edge.model_dump() for edge in self.record.edges])

    @property
    def finished(self) -> bool:
        """False if a time limit or Ctrl-C cut the work short."""
        return self.record.finished

    @property
    def notices(self) -> list[str]:
        """What was done to the table."""
        return self.record.notices

    @property
    def counts(self) -> dict[str, int]:
        """Graphs tried, terms computed, fits and cache hits."""
        return self.record.counts

    def save(self, path: FilePath, magnified: bool = False) -> None:
        """Write a file, whole or not at all, in the format that its extension names."""
        saving.save(self.record, path, magnified)

    def __str__(self) -> str:
        return to_text(self.record)

    __repr__ = __str__


def load(path: FilePath) -> Result:
    """Read a result that was saved as JSON."""
    return Result(read_record(path))
