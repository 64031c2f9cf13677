"""Gives each blank a stand-in, so that a table is finite from the start. `search.filling` draws better values."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cgsearch.support.arrays import Array, count_distinct, joint_codes, read_only, standardise
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.groups.traits import FEWEST_VARIED, SLIPS
from cgsearch.tables.table import Table


def with_stand_ins(table: Table, labels: Iterable[Array]) -> Table:
    """A blank takes the value that its row's group is known to have, or else that of another row."""
    if not (blank := np.isnan(table.values)).any():
        return table
    values = table.values.copy(order="F")
    nodes = blank_columns(table.values, blank)
    keys = [np.where(codes < 0, np.nan, codes) for codes in labels]
    keys += [table.column(node) for node in _in_own_order(table.values, blank, range(table.size))]
    keys = [key for key in keys if FEWEST_VARIED < count_distinct(key) < np.isfinite(key).sum() / 2]
    for turn, node in enumerate(nodes):
        column, seen = values[:, node], np.flatnonzero(~blank[:, node])
        donors = np.random.default_rng(turn).choice(seen, table.rows)
        for key in keys:
            if groups := _groups_of_trait(key, table.column(node)):
                sources = np.full(len(groups.sizes), -1)
                sources[groups.codes[seen]] = seen
                known = sources[groups.codes] >= 0
                donors = np.where(known, sources[groups.codes], donors[groups.firsts][groups.codes])
                column[known & blank[:, node]] = column[donors[known & blank[:, node]]]
                blank[known, node] = False
        column[blank[:, node]] = column[donors[blank[:, node]]]
    return replace(table, values=read_only(values), filled=blank if blank.any() else None)


def blank_columns(values: Array, blank: Array) -> list[int]:
    """Those with a blank, the fullest first, in an order that does not depend on their names."""
    return _in_own_order(values, blank, np.flatnonzero(blank.any(axis=0)).tolist())


def seen_part(table: Table) -> Table:
    """The rows without a blank, once the blankest columns are left out as far as that gains cells."""
    if table.filled is None:
        return table
    order = _in_own_order(table.values, table.filled, range(table.size))
    whole = np.logical_and.accumulate(~table.filled[:, order], axis=1)
    # Each further column may show a relation, and a few dozen rows are enough to see one.
    width = max(int((whole.sum(axis=0) >= min(table.rows / 10, 50) + np.arange(table.size)).sum()), 1)
    return table.without(order[width:]).take(whole[:, width - 1])


def _in_own_order(values: Array, blank: Array, nodes: Iterable[int]) -> list[int]:
    def key(node: int) -> tuple[int, bytes, bytes]:
        gaps, seen = blank[:, node], values[~blank[:, node], node][:100]
        return int(gaps.sum()), gaps.tobytes(), abs(standardise(seen)).round(5).tobytes() if len(seen) else b""

    return sorted(nodes, key=key)


def _groups_of_trait(key: Array, column: Array) -> Grouping | None:
    """The key's groups, if the column keeps one value in each where other rows would differ."""
    both = np.flatnonzero(~np.isnan(key + column))
    groups, seen = Grouping.of(key[both], ()), column[both]
    later = np.flatnonzero(groups.firsts[groups.codes] != np.arange(len(both)))
    by_chance = np.count_nonzero(seen[later] != seen[later - 1])
    if by_chance < FEWEST_VARIED or np.count_nonzero(seen != seen[groups.firsts][groups.codes]) > SLIPS * by_chance:
        return None
    return Grouping.of(np.where(np.isnan(key), -1 - np.arange(len(key)), joint_codes([key])), ())
