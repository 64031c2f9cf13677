"""Lists, counts and draws the members of a domain, for any space and any knowledge."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, combinations
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cgsearch.graphs.rules import Rules
from cgsearch.graphs.structure import Move, Pair, Structure

if TYPE_CHECKING:
    from cgsearch.graphs.domain import Domain

COUNTLESS = 10**30  # an estimate stops here
MOST_NODES_COUNTED = 100  # the formulas' integers have size² bits
TRIES_PER_ESTIMATE = 300
MOST_LISTED = 50_000
MOST_NODES_UNIFORM = 5


class Count(NamedTuple):
    graphs: int
    exact: bool

    def __str__(self) -> str:
        if self.exact and self.graphs < 10**15:
            return f"{self.graphs:,}"
        if self.exact:
            return f"{Decimal(self.graphs):.1e}"
        return f"{'over' if self.graphs == COUNTLESS else 'roughly'} {self.graphs:.0e}"


def members(domain: "Domain") -> Iterator[Structure]:
    """Every member, once, by choosing the marks of one pair after another."""
    pairs = list(_open_pairs(domain))
    pending = [(domain.start(), 0)]
    while pending:
        graph, depth = pending.pop()
        if depth < len(pairs):
            pending += [(choice, depth + 1) for choice in reversed(_choices(domain, graph, pairs[depth]))]
        elif domain.space.hereditary or domain.contains(graph):
            yield graph


def count(domain: "Domain") -> Count:
    """How many graphs `members` visits: by the space's formula, or else estimated in a moment.

    For a space that is not hereditary this includes the non-members, which must be visited too.
    """
    if domain.rules == Rules() and domain.size <= MOST_NODES_COUNTED and (known := domain.space.count(domain.size)):
        return Count(known, exact=True)
    if domain.space.hereditary:
        totals = accumulate(_counts_by_edges(domain))
    else:
        totals = accumulate((len(_options(domain, pair)) for pair in _open_pairs(domain)), mul, initial=1)
    for total in totals:
        if total >= COUNTLESS:
            return Count(COUNTLESS, exact=False)
    return Count(total, exact=not domain.space.hereditary)


def sample(domain: "Domain", draws: int, rng: np.random.Generator) -> Iterator[Structure]:
    """Independent random members: uniform if there are up to five nodes or up to 50,000 graphs, else sparse.

    A sparse draw starts from the required edges and tries k changes, k uniform from 1 to 3 · size. Each gives a
    uniform pair uniform marks, and is kept if the graph stays a member.
    """
    if count(domain).graphs <= MOST_LISTED:
        listed = list(members(domain))
        return (listed[rng.integers(len(listed))] for _ in range(draws))
    draw = _draw_by_rejection if domain.size <= MOST_NODES_UNIFORM else _draw_sparse
    start, pairs = domain.start(), list(_open_pairs(domain))
    return (draw(domain, start, pairs, rng) for _ in range(draws))


def _options(domain: "Domain", pair: Pair) -> list[Move]:
    return [Move(*pair, marks) for marks in domain.space.marks if domain.rules.allow(*pair, marks)]


def _open_pairs(domain: "Domain") -> Iterator[Pair]:
    """The pairs that knowledge has not settled."""
    pairs = combinations(range(domain.size), 2)
    return pairs if domain.rules == Rules() else (pair for pair in pairs if len(_options(domain, pair)) > 1)


def _choices(domain: "Domain", graph: Structure, pair: Pair) -> list[Structure]:
    """The graph with each of a pair's marks, but for those that can lead to no member."""
    if domain.space.hereditary:
        return [graph, *map(graph.apply, domain.moves(graph, [pair]))]
    return [*map(graph.apply, _options(domain, pair))]


def _counts_by_edges(domain: "Domain") -> Iterator[int]:
    """Estimates of N(0), N(1), ...: how many members differ from the start in k pairs.

    In a hereditary space N(k) = N(k - 1) · (mean number of ways to change one more pair) / k. The mean is taken
    over random tries, and those that succeed are the sample for the next k.
    """
    rng, start, pairs = np.random.default_rng(0), domain.start(), list(_open_pairs(domain))
    kept, number, changed = [start], 1.0, 0
    yield 1
    while kept and pairs:
        grown = []
        for member, place in rng.integers([len(kept), len(pairs)], size=(TRIES_PER_ESTIMATE, 2)).tolist():
            graph, pair = kept[member], pairs[place]
            if graph.marks(*pair) == start.marks(*pair):
                grown += _choices(domain, graph, pair)[1:]
        kept, changed = grown, changed + 1
        number *= len(grown) / TRIES_PER_ESTIMATE * len(pairs) / changed
        yield round(number)


def _draw_by_rejection(domain: "Domain", start: Structure, pairs: list[Pair], rng: np.random.Generator) -> Structure:
    options = [_options(domain, pair) for pair in pairs]
    while True:
        shares = rng.random(len(pairs)).tolist()
        graph = start.apply(*(moves[int(share * len(moves))] for moves, share in zip(options, shares, strict=True)))
        if domain.contains(graph):
            return graph


def _draw_sparse(domain: "Domain", graph: Structure, pairs: list[Pair], rng: np.random.Generator) -> Structure:
    changes = rng.integers(1, 3 * domain.size, endpoint=True)
    for place, marks in rng.integers([len(pairs), len(domain.space.marks)], size=(changes, 2)).tolist():
        a, b = pairs[place]
        if domain.admits(graph, move := Move(a, b, domain.space.marks[marks])):
            graph = graph.apply(move)
    return graph
