"""How close a learned graph is to the truth."""

from collections.abc import Collection
from math import nan

from cgsearch.graphs.named import Graph

Edge = tuple[str, str]

METRICS = {
    "shd": "Structural Hamming distance: pairs whose edges differ from the truth",
    **{
        f"{kind}_{measure}": f"{label} of {edges}"
        for kind, edges in {"adjacency": "adjacencies", "arrow": "arrows", "undirected": "undirected edges"}.items()
        for measure, label in {"precision": "Precision", "recall": "Recall", "f1": "F1"}.items()
    },
    "edges": "Pairs joined",
    "true_edges": "Pairs joined in the truth",
    "arrows": "Arrows found",
    "decided_arrows": "Arrows marked as decided",
    "decided_right": "Decided arrows that are right",
    "decided_share": "Share of the arrows found that are decided",
    "decided_precision": "Share of the decided arrows that are right",
    "check_passed": "Share of runs that pass the model check",
    "finished": "Share of searches that ended before their time limit",
    "score": "Score reached",
    "evidence": "Evidence that the first column of a pair causes the second",
    "graphs": "Graphs tried",
    "terms": "Terms computed",
    "fits": "Regressions fitted",
    "cache_hits": "Cache hits",
    "seconds": "Seconds",
    "peak_mb": "Peak memory in MiB",
    "graph": "Graph found",
}
"""All that results.csv tells of a run. `compare` gives those that need the truth."""
POOLED = {"decided_share": ("decided_arrows", "arrows"), "decided_precision": ("decided_right", "decided_arrows")}
"""Ratios of two counts. A summary adds up each count over its runs, so that every arrow counts once."""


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
        metrics |= {"decided_arrows": len(claims), "decided_right": len(claims & true_arrows)}
        metrics |= {name: _ratio(metrics[part], metrics[whole]) for name, (part, whole) in POOLED.items()}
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


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan
