"""Whether a table is a series, by which clock, and with which inputs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array, ranks_of
from cgsearch.tables.blanks.stand_ins import seen_part
from cgsearch.tables.columns.column import Column
from cgsearch.tables.groups.finding import group_rows
from cgsearch.tables.groups.traits import would_mislead
from cgsearch.tables.limits import FEWEST_ROWS
from cgsearch.tables.options import TableOptions
from cgsearch.tables.relations.finding import find_relations
from cgsearch.tables.series.arranging import Arrangement, by_clock, by_order
from cgsearch.tables.series.clocks import NO_CLOCK, Clock
from cgsearch.tables.series.inputs import name_inputs, with_inputs
from cgsearch.tables.series.memory import Memory, find_memory
from cgsearch.tables.series.neighbours import follows_neighbours, sort_keys
from cgsearch.tables.table import Table
from cgsearch.tables.timeline import Input, Timeline
from cgsearch.wording import counted, listed

KEYS = "\0series", "\0step"  # names that no column has
USUAL_LAGS = 3  # up to here every column's past is an input, and beyond only that which shows in a quick test


@dataclass(frozen=True, eq=False)
class Series:
    clock: tuple[str, ...]
    """The columns that tell the time."""
    labels: tuple[str, ...]
    """Those that tell the series apart."""
    timeline: Timeline
    """A row without a time of its own has the step -1."""
    inputs: list[Input]
    notice: str

    def keys(self) -> dict[str, Array]:
        """The timeline as labels, which follow the rows when those are shuffled."""
        return dict(zip(KEYS, self.timeline, strict=True))

    def grouped(
        self, table: Table, keys: Mapping[str, Array], keep: Collection[str], regime: str | None
    ) -> tuple[Table, list[str]]:
        """The series of a panel are groups too, if their levels differ. The last value seen stands in for a blank."""
        timeline, blank = Timeline(*(keys[name] for name in KEYS)), np.isnan(table.values)
        table = replace(table, values=timeline.carried(table.values), timeline=timeline, filled=blank)
        # What sets the regimes apart is for their shifts to explain.
        differ = {*self.labels} - {regime} and would_mislead(timeline.series, (), (), table)
        labels = {listed(self.labels): timeline.series} if differ else {}
        table, notices = group_rows(table, labels, declared=True, keep=keep)
        blank = np.asarray(table.filled) & [not table.grouping_of(node) for node in range(table.size)]  # a trait stays
        return replace(table, filled=blank if blank.any() else None), [self.notice, *notices]

    def relations(self, table: Table, at_one_time: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """With the groups of columns that are tied through the step before, as a running total is to its terms."""
        last = {each.name: each for each in self.inputs if each.lags == (1,)}
        found = find_relations(seen_part(with_inputs(table, [*last.values()])))
        groups = {frozenset(str(last[name].column) if name in last else name for name in group) for group in found}
        groups |= set(map(frozenset, at_one_time))
        return sorted(tuple(sorted(own)) for own in groups if len(own) > 1 and not any(own < other for other in groups))


def find_series(
    columns: Sequence[Column], labels: Mapping[str, Array], clocks: Sequence[Clock], rows: Array, options: TableOptions
) -> Series | None:
    """None if the rows do not depend on earlier ones. The columns hold these `rows` of the clocks and labels."""
    if options.weights and (options.time not in (None, NO_CLOCK) or options.lags):
        raise UserError(f"A row of a series is one step, so it cannot stand for the cases in {options.weights!r}.")
    if options.time == NO_CLOCK or options.weights:
        return None
    keys = {name: codes[rows] for name, codes in labels.items()}
    if options.groups is None:
        keys |= {c.name: c.values for c in columns if (c.values % 1 == 0).all() and c.name not in (options.types or {})}
    timed = (by_clock(clock._replace(values=clock.values[rows]), keys, options) for clock in clocks)
    found = sorted(filter(None, timed), key=lambda arranged: (len(arranged.labels), not arranged.steps.even))
    arranged = found[0] if found else by_order(columns, keys, labels, rows, options)
    regimes = np.zeros(len(rows)) if options.regime is None else keys[options.regime]
    return _as_series(arranged, columns, regimes, options) if arranged else None


def _as_series(
    arranged: Arrangement, columns: Sequence[Column], regimes: Array, options: TableOptions
) -> Series | None:
    clock, labels, series, steps = arranged
    order = np.lexsort([steps.counts, series])
    order = order[steps.counts[order] >= 0]
    timeline = Timeline(series[order], steps.counts[order])
    names = clock.names if clock else ()
    later = np.flatnonzero(timeline.earlier(1) >= 0)
    carried = {c.name: timeline.carried(c.values[order, None])[:, 0] for c in columns}
    changes = {name: values[later] - values[later - 1] for name, values in carried.items()}
    moving = [c for c in columns if c.name not in names + labels and (abs(changes[c.name]) > 0).any()]
    # A column that rises by the same amount at each step is one more clock.
    twins = tuple(c.name for c in moving if np.allclose(changes[c.name], changes[c.name][0], rtol=1e-6, atol=0))
    moving = [c for c in moving if c.name not in twins]
    if not moving or len(later) < 2 * FEWEST_ROWS:
        return None
    shifts = regimes[order, None] == np.unique(regimes)[1:]  # a step from one regime to the next is no trend
    memory = _memory(arranged, moving, order, shifts, declared=bool(options.time) or options.lags is not None)
    if memory is None:
        return None
    longest = max((lag for _, lag, _ in memory.lagged), default=0) if options.lags is None else options.lags
    usual = min(longest, USUAL_LAGS) if options.lags is None else longest
    lagged = [
        (column.name, lag, change)
        for place, column in enumerate(moving)
        for lag in range(1, min(longest, int(timeline.steps.max()) + 1) + 1)
        for change in ([False] if column.labels else [False, True])
        if (lag <= usual and not change) or (place, lag, change) in memory.lagged
    ]
    if not (inputs := name_inputs(lagged, memory.periods, [column.name for column in columns])):
        return None
    return Series(names + twins, labels, Timeline(series, steps.counts), inputs, _notice(arranged, inputs))


def _memory(
    arranged: Arrangement, columns: Sequence[Column], order: Array, shifts: Array, declared: bool
) -> Memory | None:
    """What the series remembers. None if it is not `declared` to be one, and fails a stricter test."""
    timeline, seasons = Timeline(arranged.series, arranged.steps.counts).take(order), arranged.steps.seasons
    evenly_timed = arranged.clock is not None and arranged.steps.even
    has_blanks = any(np.isnan(c.values).any() for c in columns)
    if not declared and (has_blanks or not evenly_timed):
        # Blanks stand at the median here, since values that are carried forward would look like memory.
        values = np.column_stack([np.nan_to_num(c.values, nan=np.nanmedian(c.values))[order] for c in columns])
        # The order may be that of a column, such as an age. Then it says nothing that this column does not.
        keys = np.zeros(len(columns), bool) if evenly_timed else sort_keys(values, timeline)
        given = legvander(2 * ranks_of(values[:, keys]) - 1, 8)[..., 1:].reshape(len(order), 8 * keys.sum())
        if keys.all() or not (arranged.clock or follows_neighbours(values[:, ~keys], timeline, given)):
            return None
        if not any(memory := find_memory(values[:, ~keys], timeline, seasons, given)):
            return None
        if not (has_blanks or keys.any() or shifts.size):  # the stricter test was then the ordinary one
            return memory
    carried = timeline.carried(np.column_stack([c.values[order] for c in columns]))
    return find_memory(carried, timeline, seasons, shifts)


def _notice(arranged: Arrangement, inputs: list[Input]) -> str:
    clock, labels, series, steps = arranged
    what = f"{series.max() + 1:,} series, one for each {listed(labels)}," if labels else "a series"
    order = "in the file's order, as rows follow their neighbours"
    if clock:
        order = f"by {listed(clock.names) or 'the index'}"
    longest = max(each.lag for each in inputs)
    parts = [f"lags of up to {counted(longest, 'step')}"] * bool(longest)
    parts += [f"a season of {i.period:.4g} steps" if i.period else "a trend" for i in inputs if i.column is None]
    notice = f"Read as {what} {order}, with {' and '.join(parts)}. If the rows are not in time, add --time none."
    if not steps.even:
        notice += " The times are unevenly spaced, so a step is from one row to the next."
    if untimed := int((steps.counts < 0).sum()):
        notice += f" Dropped {counted(untimed, 'row')} whose time is blank or repeated."
    return notice
