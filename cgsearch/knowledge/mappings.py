"""Our own form of knowledge: a YAML file, or a mapping with the same keys."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cgsearch.errors import UserError, unknown
from cgsearch.graph import Graph
from cgsearch.knowledge.statements import Edges, Knowledge, Names, Tier
from cgsearch.structure import FORWARD, LINK
from cgsearch.yaml_files import Document

KEYS = ("tiers", "required", "forbidden", "no_edges_within", "max_parents")
NOTHING = (None, "", "null", "~")


def read_mapping(document: Document) -> Knowledge:
    data = document.data or {}
    if not isinstance(data, Mapping):
        raise UserError(f"{document.where()}: Knowledge is a mapping with some of the keys {', '.join(KEYS)}.")
    for key in data:
        if key not in KEYS:
            raise UserError(f"{document.where([key])}: {unknown('key', str(key), KEYS)}")

    def entries(key: str) -> Iterator[tuple[Any, str]]:
        for index, entry in enumerate(_listed(data.get(key))):
            yield entry, document.where([key, index])

    def edges(key: str) -> list[Edges]:
        return [edge for entry, place in entries(key) for edge in _edges(entry, place)]

    if isinstance(data.get("tiers"), set | frozenset):
        raise UserError(f"{document.where()}: Tiers need an order. Give a list, not a set.")
    tiers = tuple(Tier(_names(entry, place), place) for entry, place in entries("tiers"))
    forbidden = edges("forbidden")
    for entry, place in entries("no_edges_within"):
        if not _is_list(entry):
            raise UserError(f"{place}: no_edges_within is a list of groups, such as [[a, b, c]].")
        forbidden += [Edges(_names(entry, place), _names(entry, place), mark, place) for mark in (FORWARD, LINK)]
    limit = _limit(data.get("max_parents"), document.where(["max_parents"]))
    return Knowledge((tiers,) if tiers else (), tuple(edges("required")), tuple(forbidden), limit)


def _is_list(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def _listed(value: Any) -> list[Any]:
    """One entry may stand without its brackets."""
    return list(value) if _is_list(value) else [] if value in NOTHING else [value]


def _names(entry: Any, place: str) -> Names:
    names = list(entry) if _is_list(entry) else [entry]
    for name in names:
        if _is_list(name) or isinstance(name, Mapping):
            raise UserError(
                f"{place}: Expected names, as in [[a, b], [c]], not {name!r:.60}. Quote a name that holds a colon."
            )
    return tuple(map(str, names))


def _edges(entry: Any, place: str) -> list[Edges]:
    """The edges in text such as `a -> b`, in a `Graph`, or in a (cause, effect) tuple."""
    try:
        if isinstance(entry, tuple) and len(entry) == 2:
            entry = Graph(directed=[entry])
        graph = Graph.parse(entry) if isinstance(entry, str) else entry
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    if not isinstance(graph, Graph) or (
        isinstance(entry, str) and set(graph.nodes).difference(*graph.directed, *graph.undirected)
    ):
        raise UserError(f"{place}: Expected an edge, such as 'a -> b' or 'a -- b', not {entry!r:.60}.")
    by_mark = {FORWARD: graph.directed, LINK: graph.undirected}
    return [Edges((a,), (b,), mark, place) for mark, pairs in by_mark.items() for a, b in pairs]


def _limit(value: Any, place: str) -> int | None:
    if value in NOTHING:
        return None
    if not str(value).isdecimal():
        raise UserError(f"{place}: max_parents must be a whole number, 0 or more, not {value!r:.60}.")
    return int(value)
