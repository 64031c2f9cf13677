"""Knowledge by name, as the user stated it, and its translation into rules on numbered nodes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cgsearch.errors import UserError
from cgsearch.graphs.knowledge.clashes import Ban, Demand, refuse_clashes
from cgsearch.graphs.knowledge.names import Columns
from cgsearch.graphs.notation import quote
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces.base import Space
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move

if TYPE_CHECKING:
    from cgsearch.tables import Prepared

Names = tuple[str, ...]
SIGNS = {FORWARD: "->", LINK: "--"}


class Edges(NamedTuple):
    """An arrow (FORWARD) or an undirected edge (LINK) from each source to each target."""

    sources: Names
    targets: Names
    mark: int
    place: str

    def __str__(self) -> str:
        return f"{', '.join(map(quote, self.sources))} {SIGNS[self.mark]} {', '.join(map(quote, self.targets))}"

    def record(self) -> str | dict[str, list[str]]:
        single = len(self.sources) == len(self.targets) == 1 and self.sources != self.targets
        return str(self) if single else {"from": list(self.sources), "to": list(self.targets)}


class Group(NamedTuple):
    names: Names
    place: str

    def __str__(self) -> str:
        return f"[{', '.join(self.names)}] ({self.place})"


@dataclass(frozen=True)
class Knowledge:
    """Statements about named columns. Each keeps its place in the user's file, for messages."""

    tiers: tuple[Group, ...] = ()
    required: tuple[Edges, ...] = ()
    forbidden: tuple[Edges, ...] = ()
    no_edges_within: tuple[Group, ...] = ()
    max_parents: int | None = None
    forbid_links_too: bool = False
    """Whether to forbid both arrows is to forbid any edge, as in Tetrad."""

    def rules(self, prepared: "Prepared", space: Space) -> Rules:
        """The rules on the table's columns. Raises `UserError` for a wrong name, or if no graph could obey them."""
        columns = Columns(prepared)
        columns.refuse_unknown(self._mentions())
        bans, demands = list(self._bans(columns)), list(self._demands(columns))
        size, moves = prepared.table.size, [demand.move for demand in demands]
        rules = Rules.of(size, [ban.block for ban in bans], moves, self.max_parents)
        refuse_clashes(rules, bans, demands, space, prepared.table.names)
        if self.forbid_links_too:
            closed = bytes(marks | LINK * (marks == FORWARD | BACKWARD) for marks in range(256))
            return Rules(tuple(row.translate(closed) for row in rules.forbidden), rules.required, self.max_parents)
        return rules

    def notices(self, prepared: "Prepared") -> list[str]:
        """Which required edges lapse because the user left out one of their columns."""
        columns = Columns(prepared)
        lapsed = [str(edges) for edges in self.required if columns.excluded(edges.sources + edges.targets)]
        return [f"Not required, as a column is excluded: {'; '.join(lapsed)}."] if lapsed else []

    def record(self) -> dict[str, Any]:
        """The statements as JSON data that `load_knowledge` takes. Empty if there are none."""
        record = {
            "tiers": [list(tier.names) for tier in self.tiers],
            "required": [edges.record() for edges in self.required],
            "forbidden": [edges.record() for edges in self.forbidden],
            "no_edges_within": [list(group.names) for group in self.no_edges_within],
            "forbid_links_too": self.forbid_links_too,
        }
        limit = {} if self.max_parents is None else {"max_parents": self.max_parents}
        return {key: value for key, value in record.items() if value} | limit

    def _mentions(self) -> Iterator[tuple[Names, str]]:
        yield from self.tiers + self.no_edges_within
        for edges in self.forbidden + self.required:
            yield edges.sources + edges.targets, edges.place

    def _bans(self, columns: Columns) -> Iterator[Ban]:
        for edges in self.forbidden:
            block = columns.nodes(edges.sources), columns.nodes(edges.targets), edges.mark
            yield Ban(block, f"forbidden {edges} ({edges.place})")
        for group in self.no_edges_within:
            nodes = columns.nodes(group.names)
            yield Ban((nodes, nodes, FORWARD | LINK), f"no edges within {group}")
        _refuse_repeats(self.tiers, columns)
        tiers = [columns.nodes(tier.names) for tier in self.tiers]
        ordered, earlier = np.array([node for nodes in tiers for node in nodes], int), 0
        for tier, nodes in zip(self.tiers, tiers, strict=True):
            yield Ban((nodes, ordered[:earlier], FORWARD), f"no arrow to an earlier tier from the tier {tier}")
            earlier += len(nodes)

    def _demands(self, columns: Columns) -> Iterator[Demand]:
        for edges in self.required:
            text = f"required {edges} ({edges.place})"
            columns.refuse_unusable(edges.sources + edges.targets, text)
            for a, b in product(columns.nodes(edges.sources), columns.nodes(edges.targets)):
                if a != b:
                    yield Demand(Move(a, b, edges.mark), text)


def _refuse_repeats(tiers: tuple[Group, ...], columns: Columns) -> None:
    home: dict[str, Group] = {}
    for tier in tiers:
        for name in columns.matching(tier.names):
            if home.setdefault(name, tier) is not tier:
                raise UserError(f"The column {name!r} is in two tiers ({home[name].place}; {tier.place}).")
