"""Quick linear tests of what a series remembers: a trend, seasons, and which columns' past.

They only choose the inputs. The score then decides which of those are parents.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from cgsearch.support.arrays import Array, ranks_of, standardise
from cgsearch.support.ramps import tame
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.series.seasons import SURE, choose_periods, find_peaks, unexplained
from cgsearch.tables.timeline import Timeline

MOST_ROWS = 5000
LONGEST_LAG = 12
MOST_LAGGED = 600  # columns times lags
DRIFTING = 0.1  # the variance of a step, beside that of the column
KEPT = 0.75  # of the rows that have a row before them, the share that must have the longest lag too


class Memory(NamedTuple):
    lagged: set[tuple[int, int, bool]]
    """The columns and lags that help to predict some column, and whether by their change."""
    periods: tuple[float, ...]
    """The seasons that do, in steps. Infinity stands for a trend."""


def find_memory(values: Array, timeline: Timeline, seasons: tuple[float, ...], given: Array | None = None) -> Memory:
    """Of rows in the order of time. Whatever the `given` functions of the rows explain does not count."""
    series = Grouping.of(timeline.series, ())
    lines = np.array([tame(column) for column in standardise(values).T])
    bends = legvander(2 * ranks_of(values) - 1, 4).T[2:]
    curves = np.concatenate([lines[None], bends])  # shapes by columns by rows
    curves = curves - series.means(curves)[..., series.codes]
    curves /= np.sqrt(series.means(curves**2) + 1e-12)[..., series.codes]  # so that no series drowns the others
    longest = min(LONGEST_LAG, max(MOST_LAGGED // values.shape[1], 1))
    earlier = np.array([timeline.earlier(lag) for lag in range(1, longest + 1)])
    whole = np.logical_and.accumulate(earlier >= 0)
    longest = int((whole.sum(axis=1) >= KEPT * whole[0].sum()).sum())
    rows = np.random.default_rng(0).permutation(np.flatnonzero(whole[longest - 1]))[:MOST_ROWS]
    now, past = curves[0][:, rows], curves[:, :, earlier[:longest, rows]]

    drifting = np.mean((now - past[0, :, 0]) ** 2, axis=1) < DRIFTING
    changes = -np.diff(past[0], axis=1, append=past[0, :, -1:]) * drifting[:, None, None]
    past = np.concatenate([changes[None], past])
    known = np.column_stack([np.ones(len(rows)), *([] if given is None else given[rows].T)])
    peaks = find_peaks(curves[0], timeline.steps)
    periods, known = choose_periods(now, past[1, :, :2], timeline.steps[rows], known, seasons, peaks)
    candidates = standardise(unexplained(past.reshape(-1, len(rows)).T, known)).T.astype(np.float32)
    # Taking out a short series' mean makes its rows correlate, by one over its length.
    nats = log(len(candidates) * len(now)) + SURE
    free = max(len(rows) - known.shape[1] - 2, 1)
    least = np.sqrt(1 - np.exp(-2 * nats / free)) + 1 / (series.sizes.mean() - 1)
    chosen = {place for y in unexplained(now.T, known).T for place in _telling_lags(y, candidates, least)}
    lagged = {(place // longest % len(now), place % longest + 1, place < longest * len(now)) for place in chosen}
    return Memory(lagged, periods)


def _telling_lags(target: Array, candidates: Array, least: float) -> list[int]:
    """Forward selection, while the best partial correlation is `least` or more, and rests on more than a few rows.

    That last test needs each row's error, so this works on the rows and not on a correlation matrix.
    """
    chosen: list[int] = []
    units = np.empty((0, len(target)), np.float32)
    errors = target.astype(np.float32)
    room = np.full(len(candidates), float(len(target)))
    while len(chosen) < LONGEST_LAG and errors.var() > 1e-6:
        best = int(((candidates @ errors) ** 2 / np.maximum(room, 1e-3 * len(target))).argmax())
        new = candidates[best] - units @ candidates[best] @ units
        products = new * errors
        if abs(products.mean()) <= least * new.std() * errors.std() or products.sum() ** 2 < 9 * products @ products:
            break
        units = np.vstack([units, new / np.linalg.norm(new)])
        errors, room = errors - errors @ units[-1] * units[-1], room - (candidates @ units[-1]) ** 2
        chosen.append(best)
    return chosen
