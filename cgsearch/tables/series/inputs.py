"""Names the inputs of a series, and adds them to its table as columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cgsearch.tables.limits import FEWEST_ROWS, too_small
from cgsearch.tables.table import Table
from cgsearch.tables.timeline import Input
from cgsearch.wording import lag_name

FEW_LOST = 0.1  # of the rows


def name_inputs(lagged: Sequence[tuple[str, int, bool]], periods: Sequence[float], taken: Sequence[str]) -> list[Input]:
    inputs = [Input(lag_name(name, lag, change), name, lag, change=change) for name, lag, change in lagged]
    inputs += [Input("(time)") if p == np.inf else Input(f"(season of {p:.4g})", period=p) for p in periods]
    while {each.name for each in inputs} & {*taken}:
        inputs = [replace(each, name=f"{each.name}'") for each in inputs]
    return inputs


def with_inputs(table: Table, inputs: Sequence[Input]) -> Table:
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
        if each.column is None:
            columns[each.name] = each.at(timeline.steps[rows])
            levels.append(each.levels)
        else:
            node = table.names.index(each.column)
            sources = [np.where(earlier[lag] < 0, earlier[0], earlier[lag])[rows] for lag in each.lags]
            columns[each.name] = np.subtract.reduce(table.column(node)[np.array(sources)])
            levels.append(table.levels[node])
    wider = table.take(rows).with_columns(columns, levels)
    if table.filled is not None and wider.filled is not None:
        for place, each in enumerate(inputs, table.size):
            for lag in each.lags if each.column is not None else ():
                before = earlier[lag][rows]
                wider.filled[:, place] |= (before < 0) | table.filled[before, table.names.index(str(each.column))]
    return replace(wider, inputs=(*table.inputs, *range(table.size, wider.size)), timed=tuple(inputs))
