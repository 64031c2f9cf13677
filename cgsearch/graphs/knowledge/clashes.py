"""Finds rules that no graph can obey together, and quotes them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cgsearch.errors import UserError
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Block, Rules
from cgsearch.graphs.spaces.base import Space
from cgsearch.graphs.structure import BACKWARD, FORWARD, LINK, Move, Structure, reach


class Ban(NamedTuple):
    block: Block
    text: str

    def covers(self, move: Move) -> bool:
        these, those, marks = self.block
        pairs = [(move.a, move.b), (move.b, move.a)] if move.marks == LINK else [(move.a, move.b)]
        return bool(marks & move.marks) and any(a in these and b in those for a, b in pairs)


class Demand(NamedTuple):
    """One required arrow (FORWARD) or undirected edge (LINK)."""

    move: Move
    text: str


def refuse_clashes(rules: Rules, bans: list[Ban], demands: list[Demand], space: Space, names: Sequence[str]) -> None:
    """Raise `UserError` unless the graph of the required edges obeys the rules and belongs to the space."""
    for move, text in demands:
        if rules.forbidden and rules.forbidden[move.a][move.b] & move.marks:
            raise _clash("These rules contradict each other", [text, *(ban.text for ban in bans if ban.covers(move))])

    for node, parents in enumerate(_graph(len(names), demands).parents):
        if rules.max_parents is not None and len(parents) > rules.max_parents:
            arrows = [text for move, text in demands if (move.b, move.marks) == (node, FORWARD)]
            raise _clash(f"max_parents is {rules.max_parents}, but these rules give {names[node]!r} more", arrows)

    if demands and not Domain(space, len(names)).contains(_graph(len(names), demands)):
        culprits = _culprits(space, len(names), demands)
        raise _clash(_reason(space, _graph(len(names), culprits)), [text for _, text in culprits])


def _graph(size: int, demands: list[Demand]) -> Structure:
    arrows, links = ([move[:2] for move, _ in demands if move.marks == mark] for mark in (FORWARD, LINK))
    return Structure.of(size, arrows, links)


def _culprits(space: Space, size: int, demands: list[Demand]) -> list[Demand]:
    """Demands that the space cannot hold, none of them needless: bisect for the first that tips it, and repeat."""
    culprits: list[Demand] = []

    def too_many(count: int) -> bool:
        return not Domain(space, size).contains(_graph(size, culprits + demands[:count]))

    while count := bisect_left(range(len(demands)), True, key=too_many):
        culprits.insert(0, demands[count - 1])
        demands = demands[: count - 1]
    return culprits


def _reason(space: Space, graph: Structure) -> str:
    if any(graph.marks(*pair) == FORWARD | BACKWARD for pair in graph.pairs):
        return "These rules require both directions"
    if any(node in reach(parents, graph.parents) for node, parents in enumerate(graph.parents)):
        return "These rules require a cycle"
    hint = " (the space aadmg allows undirected edges anywhere)" if graph.links else ""
    return f"No graph of the space {space.name} has these edges{hint}"


def _clash(reason: str, texts: Iterable[str]) -> UserError:
    return UserError("\n  ".join([f"{reason}:", *dict.fromkeys(texts)]))
