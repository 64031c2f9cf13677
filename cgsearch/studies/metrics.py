"""How close a learned graph is to the truth."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from math import nan

from cgsearch.graphs.named import Graph
from cgsearch.graphs.notation import Edge
from cgsearch.inference import record
from cgsearch.studies.equivalence import classes, is_dag

Lagged = tuple[str, str, int]
"""A cause, its effect and the lag."""

BINS = {f"{low}_{high}": (low, high) for low, high in pairwise([0, 60, 75, 90, 99, 100])}
"""Of probability, in percent. Each holds its lower end, and the last its upper end too."""

METRICS = {
    "shd": "Structural Hamming distance: pairs whose edges differ from the truth",
    "lagged_shd": "Structural Hamming distance of a series, in which each lag counts apart",
    "class_shd": "Structural Hamming distance between equivalence classes",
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
    "tiered_arrows": "Arrows between tiers",
    "forward_arrows": "Arrows that point to a later tier",
    "forward_share": "Share of the arrows between tiers that point forwards",
    "decided_tiered": "Decided arrows between tiers",
    "decided_forward": "Decided arrows that point to a later tier",
    "decided_forward_share": "Share of the decided arrows between tiers that point forwards",
    "rated_edges": "Edges with a probability",
    "brier_sum": "Sum of the squared errors of the edges' probabilities",
    "brier": "Brier score of the edges' probabilities",
    **{
        f"{count}_{name}": f"{label} given {low}% to {high}%"
        for name, (low, high) in BINS.items()
        for count, label in {"rated": "Arrows", "expected": "Summed chances of arrows", "right": "True arrows"}.items()
    },
    "effect": "Estimate of the effect",
    "effect_error": "Distance from the true effect",
    "effect_covered": "Share of the 95% intervals that hold the true effect",
    "effect_width": "Width of the effect's 95% interval",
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
"""All that results.csv tells of a run."""
POOLED = {
    "decided_share": ("decided_arrows", "arrows"),
    "decided_precision": ("decided_right", "decided_arrows"),
    "forward_share": ("forward_arrows", "tiered_arrows"),
    "decided_forward_share": ("decided_forward", "decided_tiered"),
    "brier": ("brier_sum", "rated_edges"),
}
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
        "shd": _distance(Graph((), arrows, (link for link in found.undirected if set(link) in links)), truth),
        "edges": len(pairs),
        "true_edges": len(true_pairs),
        "arrows": len(arrows),
        **_retrieval("adjacency", pairs, true_pairs),
        **_retrieval("arrow", arrows, true_arrows),
        **_retrieval("undirected", links, true_links),
    }
    if not partial and is_dag(truth):
        metrics["class_shd"] = _distance(*classes(found, truth))
    if decided is not None:
        claims = arrows.intersection(decided)
        metrics |= {"decided_arrows": len(claims), "decided_right": len(claims & true_arrows)}
    return _with_ratios(metrics)


def by_lag(now: Graph, lagged: Collection[Lagged], truth: Graph, true_lagged: Collection[Lagged]) -> dict[str, float]:
    """`lagged_shd`: the distance at one time, plus each lagged arrow that is missing or extra, but a column's own.

    The `truth` has the arrows of all lags, one lag for each.
    """
    true_now = Graph((), set(truth.directed) - {arrow[:2] for arrow in true_lagged}, truth.undirected)
    return {"lagged_shd": _distance(now, true_now) + sum(a != b for a, b, _ in {*lagged} ^ {*true_lagged})}


def against_tiers(found: Graph, tiers: Mapping[str, int], decided: Collection[Edge] | None = None) -> dict[str, float]:
    """How many arrows point from an earlier tier to a later one. Arrows within a tier, or outside all, do not count."""
    steps = {(a, b): tiers[b] - tiers[a] for a, b in found.directed if a in tiers and b in tiers}
    tiered, forward = {arrow for arrow in steps if steps[arrow]}, {arrow for arrow in steps if steps[arrow] > 0}
    metrics: dict[str, float] = {"tiered_arrows": len(tiered), "forward_arrows": len(forward)}
    if decided is not None:
        metrics |= {"decided_tiered": len(tiered & set(decided)), "decided_forward": len(forward & set(decided))}
    return _with_ratios(metrics)


def calibration(edges: Collection[record.Edge], truth: Graph, partial: bool = False) -> dict[str, float]:
    """The Brier score, the mean of (probability - right)² over the edges, and the arrows' counts in each of `BINS`.

    An edge is right if the truth has it as marked. One that the user supplied is no forecast, and does not count.
    """
    known = _unordered(truth.directed + truth.undirected)
    true = {"directed": set(truth.directed), "undirected": {*truth.undirected, *((b, a) for a, b in truth.undirected)}}
    rated = [
        (edge.kind, edge.probability, (edge.source, edge.target) in true[edge.kind])
        for edge in edges
        if edge.probability is not None and not edge.supplied and (not partial or edge.ends in known)
    ]
    if not rated:
        return {}
    metrics = {"rated_edges": len(rated), "brier_sum": sum((chance - right) ** 2 for _, chance, right in rated)}
    metrics |= {f"{count}_{name}": 0 for name in BINS for count in ("rated", "expected", "right")}
    for kind, chance, right in rated:
        if kind == "directed":
            name = [name for name, (low, _) in BINS.items() if chance >= low / 100][-1]
            for count, amount in {"rated": 1, "expected": chance, "right": right}.items():
                metrics[f"{count}_{name}"] += amount
    return _with_ratios(metrics)


def _distance(one: Graph, other: Graph) -> int:
    return len(_unordered((set(one.directed) ^ set(other.directed)) | (set(one.undirected) ^ set(other.undirected))))


def _with_ratios(counts: dict[str, float]) -> dict[str, float]:
    return counts | {name: _ratio(counts[a], counts[b]) for name, (a, b) in POOLED.items() if a in counts}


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
