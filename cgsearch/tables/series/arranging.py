"""Which series each row would belong to, and at which step: by a clock, or by the file's order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array, count_distinct, joint_codes
from cgsearch.tables.columns.column import Column
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.groups.finding import FEWEST_GROUPS
from cgsearch.tables.options import TableOptions
from cgsearch.tables.series.clocks import Clock, Steps, count_steps
from cgsearch.tables.timeline import Timeline

SHORTEST = 10  # steps in an average series, unless the user names the clock
REPEATS = 0.05  # the share of rows that may repeat a time, as when the clocks go back


class Arrangement(NamedTuple):
    """One way to read the rows as series."""

    clock: Clock | None
    """None for the file's order."""
    labels: tuple[str, ...]
    """The columns that tell the series apart."""
    series: Array
    steps: Steps


def by_clock(clock: Clock, keys: Mapping[str, Array], options: TableOptions) -> Arrangement | None:
    """With the fewest series in which no time repeats. Numbers tell the time only if they are evenly spaced."""
    known = np.isfinite(clock.values)
    shortest = 2 if options.time else SHORTEST
    if known.mean() > 0.5 and count_distinct(clock.values[known]) >= shortest:
        steps = count_steps(clock._replace(values=clock.values[known]))
        counts = np.full(len(known), -1)
        counts[known] = steps.counts
        for names in _partitions(keys, clock, len(known) // shortest, options):
            series = joint_codes([np.zeros(len(known)), *(keys[name] for name in names)])
            cells = joint_codes([series, counts])
            alone = np.bincount(cells)[cells] == 1
            usable = options.time or (len(known) >= shortest * (series.max() + 1) and (steps.even or clock.dated))
            if usable and alone[known].mean() >= 1 - REPEATS:
                arranged = Arrangement(clock, names, series, steps._replace(counts=np.where(alone, counts, -1)))
                if np.mean(Timeline(series, arranged.steps.counts).earlier(1) >= 0) > 1 / 3:
                    return arranged
    if options.time:
        raise UserError(
            f"The times in {options.time!r} make no series: too many are blank, repeated or far apart. Name the column"
            " that tells the series apart with --groups, or make one row for each time."
        )
    return None


def _partitions(keys: Mapping[str, Array], clock: Clock, most: int, options: TableOptions) -> Iterator[tuple[str, ...]]:
    if options.groups is not None:
        yield tuple(options.groups)
        return
    yield ()
    counts = {name: count_distinct(key) for name, key in keys.items() if name not in clock.names}
    names = sorted((name for name in counts if counts[name] <= most), key=lambda name: (counts[name], name))
    yield from combinations(names, 1)
    yield from combinations(names[:SHORTEST], 2)


def by_order(
    columns: Sequence[Column],
    keys: Mapping[str, Array],
    labels: Mapping[str, Array],
    rows: Array,
    options: TableOptions,
) -> Arrangement | None:
    """A label that keeps each of its values for one long run of rows parts series. Short runs are groups of rows."""
    every = {column.name: np.nan_to_num(column.values) for column in columns} | dict(keys)
    runs = {name: np.count_nonzero(np.diff(values)) + 1 for name, values in sorted(every.items())}
    runs = {
        name: count
        for name, count in runs.items()
        if (2 if name in labels else FEWEST_GROUPS) <= count <= min(len(rows) / 2, 1.5 * count_distinct(every[name]))
    }
    if options.lags is None and any(2 * SHORTEST * count > len(rows) for count in runs.values()):
        return None
    stacked = sorted(runs.keys() & keys.keys(), key=lambda name: (name not in labels, -runs[name], name))
    names = tuple(stacked[:1] if options.groups is None else options.groups)
    series = Grouping.of(joint_codes([np.zeros(len(rows)), *(keys[name] for name in names)]), ())
    skipped = np.diff(rows, prepend=rows[0] - 1)  # a row that was dropped leaves a gap
    steps = series.earlier(skipped) + skipped - skipped[series.firsts][series.codes]
    return Arrangement(None, names, series.codes, Steps(steps.astype(np.int64), even=True))
