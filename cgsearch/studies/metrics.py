"""How close a learned graph is to the truth."""

from collections.abc import Collection
from math import nan

from cgsearch.graph import Graph

Edge = tuple[str, str]


def compare(
    found: Graph, truth: Graph, decided: Collection[Edge] | None = None, partial: bool = False
) -> dict[str, float]:
    """All metrics of one graph, by name. A ratio with nothing to count is NaN.

    `shd`, the structural Hamming distance, counts the pairs of nodes whose edges differ in any way: a missing, extra,
    reversed or wrongly undirected edge costs 1. `decided` holds the arrows that the method stands by; one is right if
    the truth has it. A `partial` truth labels only the pairs that it joins, and no other pair is judged.
    """
    true_arrows, true_links = set(truth.directed), _unordered(truth.undirected)
    true_pairs = _unordered(true_arrows) | true_links
    arrows, links = set(found.directed), _unordered(found.undirected)
    if partial:
        arrows, links = {arrow for arrow in arrows if frozenset(arrow) in true_pairs}, links & true_pairs
    pairs = _unordered(arrows) | links
    metrics = {
        "shd": len(_unordered(arrows ^ true_arrows) | (links ^ true_links)),
        "edges": len(pairs),
        "true_edges": len(true_pairs),
        "arrows": len(arrows),
        **_retrieval("adjacency", pairs, true_pairs),
        **_retrieval("arrow", arrows, true_arrows),
        **_retrieval("undirected", links, true_links),
    }
    if decided is not None:
        claims = arrows.intersection(decided)
        right = len(claims & true_arrows)
        metrics |= {
            "decided_arrows": len(claims),
            "decided_right": right,
            "decided_share": _ratio(len(claims), len(arrows)),
            "decided_precision": _ratio(right, len(claims)),
        }
    return metrics


def _unordered(edges: Collection[Edge]) -> set[frozenset[str]]:
    return set(map(frozenset, edges))


def _retrieval(kind: str, found: set, true: set) -> dict[str, float]:
    hits = len(found & true)
    return {
        f"{kind}_precision": _ratio(hits, len(found)),
        f"{kind}_recall": _ratio(hits, len(true)),
        f"{kind}_f1": _ratio(2 * hits, len(found) + len(true)),
    }


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else nan
