"""What a model expects of the columns when some are set, beside what it expects as things are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cgsearch.models.causal_model import CausalModel

ROWS = 20_000
RUNS, STEPS = 1000, (0, 1, 2, 3, 4, 6, 8, 12, 24)  # of a series


def compare(model: CausalModel, do: Mapping[str, Any], seed: int) -> pd.DataFrame:
    """The mean of each number that may change, and the share of each category. Both samples have the same noises."""
    import networkx as nx

    graph = nx.DiGraph([*model.arrows, *((name, name) for name in do)])
    moved = [name for name in model.columns if name in set(do).union(*(nx.descendants(graph, x) for x in do))]
    if not model.dynamics:
        return _means(model, moved, model.sample(ROWS, None, seed), model.sample(ROWS, do, seed))
    before, after = (
        model.dynamics.sample(model.equations, max(STEPS) + 1, np.random.default_rng(seed), setting, RUNS)
        for setting in ({}, model.setting(do))
    )
    steps = [_means(model, moved, model.decode(before[k]), model.decode(after[k])).assign(step=k) for k in STEPS]
    return pd.concat(steps).sort_index(kind="stable").reset_index(drop=True)


def _means(model: CausalModel, moved: list[str], before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    variables, rows = {variable.name: variable for variable in model.variables}, []
    for name in moved:
        both = [variables[name].encode(sample[name]) for sample in (before, after)]
        levels = enumerate(variables[name].levels)
        shares = [(name, label, *((codes == code).mean() for codes in both)) for code, label in levels]
        rows += shares or [(name, "", before[name].mean(), after[name].mean())]
    means = pd.DataFrame(rows, columns=["column", "category", "before", "after"])
    return means.assign(change=means["after"] - means["before"])
