"""Questions of effect in an experiment, with their true answers."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from cgsearch.errors import UserError
from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import reach
from cgsearch.models.simulation import Simulation
from cgsearch.models.simulation.sampling import draw_world
from cgsearch.studies.spec.faults import Entry
from cgsearch.tables.options import Name

Kind = Literal["number", "category"]
NO_TRUTH = "feedback", "regimes", "lags", "selection", "distorted", "noisy", "bounded", "rounded", "ratings"


class Asked(Entry):
    """The arguments of `cgsearch.effect`, and the answer."""

    treatment: Name
    outcome: Name
    values: dict[Literal["from", "to"], float | str] | None = Field(None, min_length=2)
    among: Literal["all", "treated"] = "all"
    true: float = Field(alias="is")
    """The true effect, which is kept from the methods."""

    def question(self) -> dict[str, Any]:
        values = self.values and [self.values["from"], self.values["to"]]
        return {"treatment": self.treatment, "outcome": self.outcome, "values": values, "among": self.among}

    def for_peer(self, columns: list[str], truth: Graph | None) -> dict[str, Any]:
        """Other programs are told the true arrows, and the columns that the treatment does not affect."""
        graph = (truth or Graph(())).to_structure(columns)
        below = reach(map(columns.index, (self.treatment, self.outcome)), graph.children)
        before = [name for node, name in enumerate(columns) if node not in below]
        return self.question() | {"before": before, "arrows": truth.directed if truth else []}

    def judge(self, estimate: float, interval: tuple[float, float] | None) -> dict[str, float]:
        metrics = {"effect": estimate, "effect_error": abs(estimate - self.true)}
        if interval:
            low, high = interval
            metrics |= {"effect_covered": low <= self.true <= high, "effect_width": high - low}
        return metrics


def check_has_truth(settings: Simulation) -> None:
    if used := [name for name in NO_TRUTH if getattr(settings, name)]:
        raise UserError(f"The simulator gives no true effect with {used[0]!r}.")


def random_question(settings: Simulation, seed: int, kind: Kind) -> Asked:
    """A column and a number that descends from it: from quartile to quartile, or between the commonest labels."""
    (data, _), world, names = draw_world(settings, seed)
    assert world
    treatments = [node for node in range(len(names)) if (node in world.categorical) == (kind == "category")]
    pairs = [(t, y) for t in treatments for y in sorted(reach([t], world.graph.children) - {t, *world.categorical})]
    if not pairs:
        raise UserError(f"In this table no {kind} affects a number.")
    treatment, outcome = pairs[np.random.default_rng(seed).integers(len(pairs))]
    column = data[names[treatment]].dropna()
    values = column.quantile([0.25, 0.75], "nearest") if kind == "number" else column.value_counts().index[:2]
    start, end = (world.had(treatment, (column == value).idxmax())[:, outcome].mean() for value in values)
    given = {"treatment": names[treatment], "outcome": names[outcome], "is": end - start}
    return Asked.model_validate(given | {"values": dict(zip(("from", "to"), values, strict=True))})
