"""Where the rows of a series lie in time, and the inputs that stand for its past, trend and seasons."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgsearch.support.arrays import Array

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
