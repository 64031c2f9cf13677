"""The inputs of a series: the columns' past, the time, and the place in each season."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cgsearch.support.arrays import Array
from cgsearch.tables.limits import FEWEST_ROWS, too_small
from cgsearch.wording import lag_name

if TYPE_CHECKING:
    from cgsearch.tables.table import Table

FEW_LOST = 0.1  # of the rows
FEW_PHASES = 12  # a season of no more steps has a level of its own for each


class Timeline(NamedTuple):
    """For each row, its series and its step."""

    series: Array
    steps: Array

    def take(self, rows: slice | Array) -> "Timeline":
        return Timeline(self.series[rows], self.steps[rows])

    @property
    def blocks(self) -> Array:
        """Stretches of n^⅓ steps or so, the same in every series, which depend little on each other."""
        return self.steps // round(len(np.unique(self.steps)) ** (1 / 3))

    @property
    def moments(self) -> Array:
        """One line of time, on which each series follows the one before."""
        return self.series.astype(np.int64) * (int(self.steps.max()) + 2) + self.steps

    def earlier(self, lag: int) -> Array:
        """For each row, the one that lies this many steps before it, or -1."""
        moments = self.moments
        order = moments.argsort()
        found = order[moments[order].searchsorted(moments - lag)]
        return np.where((moments[found] == moments - lag) & (self.steps >= lag), found, -1)

    def carried(self, values: Array) -> Array:
        """Rows by columns, with each blank set to the last value seen in its series, or else to the next one seen."""
        if not np.isnan(values).any():
            return values
        import pandas as pd

        order = self.moments.argsort(kind="stable")
        forward = pd.DataFrame(values[order]).groupby(self.series[order]).ffill()
        return forward.bfill().ffill().to_numpy()[order.argsort()]


@dataclass(frozen=True)
class Input:
    """A column some steps ago; or else the step, within a season if there is a period."""

    name: str
    column: str | None = None
    lag: int = 0
    period: float | None = None
    change: bool = False
    """Whether it is the column's change in that step. In a drifting column, neither of the two values shows alone."""

    @property
    def lags(self) -> tuple[int, ...]:
        return (self.lag, self.lag + 1) if self.change else (self.lag,)

    def at(self, steps: Array) -> Array:
        return steps % self.period if self.period else steps

    @property
    def levels(self) -> tuple[str, ...]:
        few = self.period and self.period <= FEW_PHASES and self.period % 1 == 0
        return tuple(map(str, range(int(self.period or 0)))) if few else ()


def name_inputs(lagged: Sequence[tuple[str, int, bool]], periods: Sequence[float], taken: Sequence[str]) -> list[Input]:
    inputs = [Input(lag_name(name, lag, change), name, lag, change=change) for name, lag, change in lagged]
    inputs += [Input("(time)") if p == np.inf else Input(f"(season of {p:.4g})", period=p) for p in periods]
    while {each.name for each in inputs} & {*taken}:
        inputs = [replace(each, name=f"{each.name}'") for each in inputs]
    return inputs


def with_inputs(table: "Table", inputs: Sequence[Input]) -> "Table":
    """The table with these inputs as further columns. Rows whose past is unknown are dropped, if they are few.

    Otherwise that past counts as blank, and the row's own values stand in for it.
    """
    if (timeline := table.timeline) is None:
        return table
    earlier = {lag: timeline.earlier(lag) for lag in {0, *(lag for each in inputs for lag in each.lags)}}
    rows, timed = np.flatnonzero(np.min([*earlier.values()], axis=0) >= 0), np.flatnonzero(earlier[0] >= 0)
    if len(rows) < FEWEST_ROWS:
        raise too_small(len(rows), table.size, "The other rows lack a past. Give fewer --lags.")
    if len(rows) < (1 - FEW_LOST) * len(timed):
        rows, table = timed, replace(table, filled=np.isnan(table.values) if table.filled is None else table.filled)
    columns, levels = {}, []
    for each in inputs:
        node = None if each.column is None else table.names.index(each.column)
        past = (
            []
            if node is None
            else [table.column(node)[np.where(earlier[lag] < 0, earlier[0], earlier[lag])[rows]] for lag in each.lags]
        )
        columns[each.name] = np.subtract.reduce(past) if past else each.at(timeline.steps[rows])
        levels.append(each.levels if node is None else table.levels[node])
    wider = table.take(rows).with_columns(columns, levels)
    if table.filled is not None and wider.filled is not None:
        for place, each in enumerate(inputs, table.size):
            for lag in each.lags if each.column is not None else ():
                before = earlier[lag][rows]
                wider.filled[:, place] |= (before < 0) | table.filled[before, table.names.index(str(each.column))]
    return replace(wider, inputs=(*table.inputs, *range(table.size, wider.size)), timed=tuple(inputs))
