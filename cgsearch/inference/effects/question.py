"""What is asked, on numbered nodes, and what an estimator answers."""

from typing import NamedTuple

import numpy as np

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

DOSES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)  # the quantiles of a dose-response curve


class Question(NamedTuple):
    treatment: int
    outcome: int
    values: Array
    """The treatment's value to start from, the one to go to, and any others to compare with the first."""
    among_treated: bool
    regime: int | None = None

    def in_control(self, rows: Array) -> Array:
        return np.ones(len(rows), bool) if self.regime is None else rows[:, self.regime] == 0

    def target(self, rows: Array) -> Array:
        """Each row's weight in the average."""
        chosen = self.in_control(rows) & ((rows[:, self.treatment] == self.values[1]) | (not self.among_treated))
        if not chosen.any():
            raise UserError("No row of the control is treated, so there are none to average over.")
        return chosen / chosen.sum()


class Estimate(NamedTuple):
    effects: Array
    """For each of the question's values, the outcome's mean less that at the first."""
    errors: Array
    """Standard errors, widened where few groups or resamples stand behind them, so that a normal interval holds."""
    robustness: float | None = None
    """The share of what is left of treatment and outcome that a confounder must explain, to erase the effect."""
    unmatched: float = 0.0
    """The share of the rows asked about whose like almost never has one of the two values."""


def values_to_compare(table: Table, treatment: int, given: Array | None) -> Array:
    """By default a number's quartiles, or two categories. All other categories follow, or doses for a curve."""
    column, count = table.column(treatment), len(table.levels[treatment])
    if table.regime and not count and np.ptp(usual := column[table.column(table.regime.node) == 0]):
        column = usual
    others = np.arange(count) if count else np.unique(np.quantile(column, DOSES, method="nearest"))
    if given is None and count:
        given = np.sort((-np.bincount(column.astype(int))).argsort(kind="stable")[:2])
    elif given is None:
        given = np.quantile(column, [0.25, 0.75], method="nearest")
        if given[0] == given[1]:  # most rows have one value, such as no dose at all
            given = np.sort([given[0], np.quantile(column[column != given[0]], 0.5, method="nearest")])
    if given[0] == given[1]:
        raise UserError("The two values of the treatment must differ.")
    return np.r_[given, np.setdiff1d(others, given)].astype(float)
