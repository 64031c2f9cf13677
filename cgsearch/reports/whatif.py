"""What a model expects of the columns when some are set, beside what it expects as things are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cgsearch.inference.record import Record
from cgsearch.models.causal_model import CausalModel
from cgsearch.reports import legend
from cgsearch.reports.text import wrapped
from cgsearch.wording import listed, printable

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


def to_text(means: pd.DataFrame, model: CausalModel, record: Record, do: Mapping[str, Any]) -> str:
    names = [printable(f"{name} = {label}" if label else name) for name, label in means.to_numpy()[:, :2]]
    table = means.iloc[:, 2:].set_axis(names).rename(columns=str.title).to_string(float_format="{:z,.5g}".format)
    notes = ["These are the model's means, and shares of categories. No other column changes."]
    notes += ["The columns are held from step 0, the first after the table's last."] * bool(model.dynamics)
    notes += [text for node, value in model.setting(do).items() for text in model.variables[node].cautions([value])]
    moved = set(means["column"])
    if guesses := [e for e in record.edges if e.reading == "undecided" and moved & e.ends]:
        notes.append(f"This takes undecided edges as they stand: {listed(list(map(legend.phrase, guesses)))}.")
    if record.check and (misfits := [each.node for each in record.check.failures if each.node in moved - set(do)]):
        notes.append(f"The model does not fit well at {listed(misfits)}.")
    return "\n\n".join([table, "\n".join(map(wrapped, notes))])
