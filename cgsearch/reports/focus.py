"""The part of a result that a reader asks to see."""

from dataclasses import dataclass
from typing import get_args

from cgsearch.errors import UserError, unknown
from cgsearch.inference.record import Edge, Reading, Record
from cgsearch.reports.legend import percentage
from cgsearch.wording import printable


@dataclass(frozen=True)
class Focus:
    around: str | None = None
    min_probability: float = 0.0

    def __bool__(self) -> bool:
        return self != Focus()

    def __str__(self) -> str:
        place = [f"at {printable(self.around)}"] if self.around is not None else []
        least = [f"with a probability of {self.min_probability:.4g} or more"] if self.min_probability else []
        return " ".join(["only the edges", *place, *least])

    def check(self, record: Record) -> None:
        if self.around is not None and self.around not in (nodes := record.unfolded().nodes):
            raise unknown("column", self.around, nodes)
        if not 0 <= self.min_probability <= 1:
            raise UserError(f"The least probability must lie between 0 and 1, not {self.min_probability:g}.")
        if self.min_probability and any(edge.probability is None for edge in record.edges):
            raise UserError("This result has no probabilities: it is unfinished or old, or its score gives none.")

    def keeps(self, edge: Edge) -> bool:
        near = self.around in (None, edge.source, edge.target, edge.hidden)
        return near and (edge.probability or 0) >= self.min_probability

    def narrow(self, record: Record) -> Record:
        """With the edges that pass and, around a column, only the nodes that they join."""
        edges = list(filter(self.keeps, record.edges))
        ends = {self.around, *(end for edge in edges for end in (edge.source, edge.target))}
        nodes = [node for node in record.nodes if self.around is None or node in ends]
        return record.model_copy(update={"nodes": nodes, "edges": edges})


WHOLE = Focus()


def arranged(record: Record) -> Record:
    """With its hidden causes as nodes, and the surest edges first. Of those that print alike, the larger leads."""

    def place(edge: Edge) -> tuple[bool, int, int, float]:
        own_past, reading = edge.source == edge.target, get_args(Reading).index(edge.reading)
        return own_past, reading, -percentage(edge.probability or 0), -round(abs(edge.size or 0), 2)

    record = record.unfolded()
    return record.model_copy(update={"edges": sorted(record.edges, key=place)})
