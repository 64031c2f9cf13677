"""Accuracy on 1,000 x 10 tables of which a third of the columns are categories. `python benchmarks/mixed_tables.py`."""

import logging

import cgsearch

SEEDS = range(10)


def measure(mechanism: str) -> str:
    found = true = shared = decided = right = 0
    for seed in SEEDS:
        data, truth = cgsearch.simulate(categorical=1 / 3, mechanism=mechanism, seed=seed)
        edges = cgsearch.learn(data, workers=1).edges
        pairs = set(map(frozenset, zip(edges.source, edges.target, strict=True)))
        arrows = edges[edges.decided & (edges.kind == "directed")]
        found, true = found + len(pairs), true + len(truth.directed)
        shared += len(pairs & set(map(frozenset, truth.directed)))
        decided += len(arrows)
        right += len(set(zip(arrows.source, arrows.target, strict=True)) & set(truth.directed))
    return f"adjacency F1 {2 * shared / (found + true):.3f}, {right} of {decided} decided arrows right, {true} true"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for mechanism in ("additive", "gp", "linear"):
        print(f"{mechanism}: {measure(mechanism)}")
