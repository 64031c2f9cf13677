"""Identification: how a graph lets the effect of a treatment on an outcome be told, if at all."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from cgsearch.graphs.domain import Domain
from cgsearch.graphs.separation import connected
from cgsearch.graphs.structure import FORWARD, LINK, Move, Nodes, Structure, reach


class Route(NamedTuple):
    kind: Literal["adjustment", "instrument", "mediator", "none"]
    nodes: Nodes = ()
    """Those to adjust for, the instruments, or the mediators."""


def known_earlier(domain: Domain, *sources: int) -> list[int]:
    """The nodes that no path of allowed arrows leads to from these, but for those with a required edge."""
    nodes, rules = range(domain.size), domain.rules
    allowed = [tuple(b for b in nodes if not (rules.forbidden and rules.forbidden[a][b] & FORWARD)) for a in nodes]
    return sorted({*nodes} - reach(sources, allowed) - {a for a, _ in rules.required})


def known_later(domain: Domain, treatment: int) -> list[int]:
    allow = domain.rules.allow
    return [z for z in range(domain.size) if allow(treatment, z, FORWARD) and not allow(z, treatment, FORWARD)]


def with_arrow(graph: Structure, treatment: int, outcome: int) -> Structure:
    return graph.apply(Move(treatment, outcome, graph.marks(treatment, outcome) & LINK | FORWARD))


def on_the_way(graph: Structure, treatment: int, outcome: int) -> set[int]:
    """The outcome, and the nodes on paths of arrows to it from the treatment."""
    return reach([treatment, outcome], graph.children) & reach([outcome], graph.parents) - {treatment}


def closes_back_doors(graph: Structure, treatment: int, outcome: int, given: Collection[int]) -> bool:
    """Whether these non-descendants separate the two, once the treatment's arrows are cut."""
    cut = graph.apply(*(Move(treatment, c, graph.marks(treatment, c) & LINK) for c in graph.children[treatment]))
    return outcome not in connected(cut, {treatment}, set(given))


def find_route(graph: Structure, treatment: int, outcome: int, later: Collection[int] = ()) -> Route:
    """Adjust for all that does not descend from the treatment, since a graph leaves out weak confounders.

    Those columns fix their own errors, and so block every path of links through them: if any set of non-descendants
    serves, that one does. Of those known to come `later` than the treatment, only the needed ones are kept.

    What is left open is a path of links from the treatment, through its descendants, to one that leads to the outcome.
    A joint fit tells that dependence from the arrows, unless the treatment is a parent there and has no instrument.
    """
    full = with_arrow(graph, treatment, outcome)
    below = reach([treatment], full.children)
    given = set(range(graph.size)) - below
    if closes_back_doors(full, treatment, outcome, given):
        for node in sorted(given.intersection(later)):
            if closes_back_doors(full, treatment, outcome, given - {node}):
                given.remove(node)
        return Route("adjustment", tuple(sorted(given)))
    between = below & reach([outcome], full.parents) - {treatment}
    tied = between & reach([treatment], [tuple(below.intersection(others)) for others in graph.neighbours])
    if instruments := set(graph.parents[treatment]).difference(*(graph.parents[node] for node in tied)):
        return Route("instrument", tuple(sorted(instruments)))
    if (mediators := between.intersection(graph.children[treatment])) and tied.isdisjoint(mediators):
        return Route("mediator", tuple(sorted(mediators)))
    return Route("none")
