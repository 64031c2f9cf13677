"""The answer to a what-if question, as it is printed."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from cgsearch.inference.record import Record
from cgsearch.models.causal_model import CausalModel
from cgsearch.reports import legend
from cgsearch.reports.text import wrapped
from cgsearch.wording import listed, printable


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
