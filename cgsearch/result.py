"""What a search returns."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cgsearch.errors import UserError
from cgsearch.graphs.named import Graph
from cgsearch.inference.next_experiment import NextExperiment, next_experiment
from cgsearch.inference.record import Bootstrap, Check, Kind, Record
from cgsearch.inference.result_file import read_record
from cgsearch.reports import dagitty, dowhy, exports, frames, saving
from cgsearch.reports.focus import Focus
from cgsearch.reports.text import to_text
from cgsearch.support.files import FilePath

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from cgsearch.models.causal_model import CausalModel


class Ranked(NamedTuple):
    graph: Graph
    score: float


class Result:
    """The best graph, and how far to trust it. `record` holds everything, as in result.json."""

    def __init__(self, record: Record, model: "CausalModel | None" = None) -> None:
        self.record = record
        self._model = model

    @cached_property
    def model(self) -> "CausalModel":
        """The best graph's fitted mechanisms, to sample from and to ask what-if questions of."""
        from cgsearch.models.causal_model import CausalModel

        if self._model:
            return self._model
        if self.record.model:
            return CausalModel.from_data(self.record.model)
        raise UserError(
            "This result holds no model: it is unfinished, or older than models, or its regressor's fit cannot be"
            " stored. `cgsearch.fit(data, result.graph)` gives one."
        )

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
        """One row for each edge, the solid ones first."""
        return frames.to_frame(self.record)

    @property
    def probabilities(self) -> "pd.DataFrame":
        """One row for each edge that has any probability to speak of, in the best graph or not."""
        return frames.probabilities_frame(self.record)

    @property
    def shifts(self) -> list[tuple[str, str]]:
        """The pairs (regime, column) whose mechanism differs from the control's: where each change starts."""
        return self.record.shifts

    @property
    def next_experiment(self) -> NextExperiment | None:
        """The `column` whose setting would settle most undecided edges, and how many it `settles`."""
        return next_experiment(self.record)

    @property
    def hidden(self) -> list[tuple[str, ...]]:
        """For each hidden cause found, the columns that it acts on. `graph` joins them by links."""
        return [tuple(cause.columns) for cause in self.record.hidden]

    @property
    def check(self) -> Check | None:
        """The model check, with its `nodes` and `failures`. None if the run was cut short."""
        return self.record.check

    @property
    def bootstrap(self) -> Bootstrap | None:
        """How often the resamples joined each of the `pairs`, if any were drawn."""
        return self.record.bootstrap

    @property
    def consensus(self) -> Graph | None:
        """The graph of the space that agrees best with the resamples, if any were drawn."""
        return self.record.graph(self.bootstrap.consensus) if self.bootstrap else None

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

    def save(
        self, path: FilePath, magnified: bool = False, around: str | None = None, min_probability: float = 0.0
    ) -> None:
        """Write a file, whole or not at all, in the format that its extension names.

        `around` and `min_probability` keep only the edges at one column, or the probable ones, in a picture or a list.
        """
        saving.save(self.record, path, magnified, Focus(around, min_probability))

    def adjacency(self, kind: Kind = "directed", guess: bool = False) -> "pd.DataFrame":
        """1 where the row causes the column or, for "undirected", where their errors are dependent.

        Both cells of an undecided pair are NaN, unless `guess` asks for the best graph as it stands.
        """
        return frames.to_adjacency(self.record, kind, guess)

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Edges keyed by their kind, with the columns of `edges` and a `reading`. An undirected edge runs both ways."""
        return exports.to_networkx(self.record)

    def to_dowhy(self) -> "nx.DiGraph":
        """A DAG with a hidden cause for each connected set of errors. It warns of the undecided edges in it."""
        return dowhy.to_dowhy(self.record)

    def to_dagitty(self) -> str:
        """A `dag` in dagitty's text, whose claims hold whichever way the undecided edges lie."""
        return dagitty.to_dagitty(self.record)

    def __str__(self) -> str:
        return to_text(self.record)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from cgsearch.reports.page.report import to_notebook

        return to_notebook(self.record)


def load(path: FilePath) -> Result:
    """Read a result that was saved as JSON."""
    return Result(read_record(path))
