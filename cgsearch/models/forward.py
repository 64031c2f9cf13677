"""Runs the equations of a series from one step to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from cgsearch.models.equations import Equations, Setting
from cgsearch.support.arrays import Array
from cgsearch.support.storing import Stored
from cgsearch.tables.table import Table
from cgsearch.tables.timeline import Input, Timeline

WARM_UP = 50  # steps


@dataclass(frozen=True, eq=False)
class Dynamics:
    names: tuple[str, ...]
    """Of the nodes."""
    inputs: tuple[Input, ...]
    start: tuple[float, ...]
    """Each node's median over the table's last steps, since a saved model must give no row away."""
    last_step: int
    limits: Stored
    """Each node's range, widened by twice its central half. Beyond it, a curve that feeds on itself may explode."""

    @classmethod
    def of(cls, table: Table) -> Self | None:
        if table.timeline is None:
            return None
        late = table.values[table.timeline.steps.argsort(kind="stable")[-WARM_UP:]]
        start = np.quantile(late, 0.5, axis=0, method="lower")
        if table.regime:
            start[table.regime.node] = 0  # a model answers for the control
        low, lower, upper, high = np.quantile(table.values, [0, 0.25, 0.75, 1], axis=0)
        limits = np.array([low - 2 * (upper - lower), high + 2 * (upper - lower)])
        return cls(table.names, table.timed, tuple(start.tolist()), int(table.timeline.steps.max()), limits)

    def sample(self, equations: Equations, count: int, rng: Generator, do: Setting, runs: int = 1) -> Array:
        """Steps by runs by nodes, after the table's last step. The seasons go on, and the trend stays put."""
        everything = set(range(len(self.names)))

        def advance(rows: Array, at: int) -> Array:
            return equations.propagate(
                rows, equations.noises(runs, rng), do if at >= WARM_UP else {}, everything, self.limits
            )

        steps = np.tile(self.start, (WARM_UP + count, runs, 1))
        return self._run(steps, self.last_step + 1 - WARM_UP, advance)[WARM_UP:]

    def completed(self, rows: Array) -> Array:
        """Consecutive rows with their inputs, as if they began with the table's first step.

        A blank stays one, and the later rows have the last value seen in its place.
        """
        carried = Timeline(np.zeros(len(rows)), np.arange(len(rows))).carried(rows)
        whole = self._run(np.where(np.isnan(carried), self.start, carried)[:, None], 0, lambda row, at: row)[:, 0]
        return np.where(np.isin(self.names, [each.name for each in self.inputs]), whole, rows)

    def counterfactual(self, equations: Equations, rows: Array, do: Setting) -> Array:
        """Of `completed` rows without blanks. A change spreads from each step to the later ones."""
        noises = equations.expected_noises(rows)
        limits = np.array([np.minimum(self.limits[0], rows.min(axis=0)), np.maximum(self.limits[1], rows.max(axis=0))])

        def advance(row: Array, at: int) -> Array:
            moved = {*do, *np.flatnonzero(row[0] != rows[at]).tolist()}
            return equations.propagate(row, noises[:, [at]], do, equations.downstream(moved), limits)

        return self._run(rows[:, None], 0, advance)[:, 0]

    def _run(self, steps: Array, first_step: int, advance: Callable[[Array, int], Array]) -> Array:
        """Before the first step, the past is taken to equal that step."""
        first, steps, place = steps[0], steps.copy(), {name: node for node, name in enumerate(self.names)}
        for at, step in enumerate(range(first_step, first_step + len(steps))):
            for each in self.inputs:
                if each.column is None:
                    steps[at, :, place[each.name]] = step % each.period if each.period else min(step, self.last_step)
                else:
                    past = [(steps[at - lag] if at >= lag else first)[:, place[each.column]] for lag in each.lags]
                    steps[at, :, place[each.name]] = np.subtract.reduce(past)
            steps[at] = advance(steps[at], at)
        return steps
