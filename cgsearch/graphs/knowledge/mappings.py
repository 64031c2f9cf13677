"""Our own form of knowledge: a YAML file, or a mapping with the same keys."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.knowledge.statements import Edges, Group, Knowledge, Names
from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import FORWARD, LINK
from cgsearch.support.yaml import Document

KEYS = ("tiers", "required", "forbidden", "no_edges_within", "max_parents", "forbid_links_too")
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

    def edges(key: str) -> tuple[Edges, ...]:
        return tuple(edge for entry, place in entries(key) for edge in _edges(entry, place))

    def groups(key: str) -> tuple[Group, ...]:
        return tuple(Group(_names(entry, place), place) for entry, place in entries(key))

    if isinstance(data.get("tiers"), set | frozenset):
        raise UserError(f"{document.where()}: Tiers need an order. Give a list, not a set.")
    for entry, place in entries("no_edges_within"):
        if not _is_list(entry):
            raise UserError(f"{place}: no_edges_within is a list of groups, such as [[a, b, c]].")
    if (strict := str(data.get("forbid_links_too", False)).lower()) not in ("true", "false"):
        raise UserError(f"{document.where(['forbid_links_too'])}: forbid_links_too must be true or false.")
    return Knowledge(
        tiers=groups("tiers"),
        required=edges("required"),
        forbidden=edges("forbidden"),
        no_edges_within=groups("no_edges_within"),
        max_parents=_limit(data.get("max_parents"), document.where(["max_parents"])),
        forbid_links_too=strict == "true",
    )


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
    """The edges in text such as `a -> b`, in a `Graph`, in a (cause, effect) tuple, or `from` some `to` others."""
    if isinstance(entry, Mapping) and set(entry) == {"from", "to"}:
        return [Edges(_names(entry["from"], place), _names(entry["to"], place), FORWARD, place)]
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
