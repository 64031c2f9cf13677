"""Finds rows that come in groups: by a label that repeats, or by columns that repeat their values together."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, fdtrc

from cgsearch.arrays import Array, joint_codes, normal_scores
from cgsearch.grouping import Grouping
from cgsearch.structure import Nodes
from cgsearch.table import Table
from cgsearch.wording import counted, listed

SAMPLE_ROWS = 20_000  # groups that hardly repeat within this many rows are too many to mislead a fit
GROUPS_COMPARED, ROWS_COMPARED = 200, 5
FEWEST_VARIED = 7  # groups in which a column would vary by chance, for it to be telling that it does not
MOST_VARIED = 0.25  # as a share of those; a trait varies where two groups happen to share a key
MOST_GROUPS = 0.6  # for each row
FEWEST_TURNS = 10
ROUGH = 1 / 3  # turns for each value of the key; random values make 2/3
FINE = 0.55  # values for each value of the key; a formula with one more input, of two values, leaves half
CHANCE = 1e-4


class Grouped(NamedTuple):
    table: Table
    """With its groupings, and without the categories that only name the groups."""
    notices: list[str]


def group_rows(table: Table, labels: Mapping[str, Array], declared: bool, keep: Collection[str]) -> Grouped:
    """Find the groupings. `labels` are columns that are no nodes; if they are `declared`, nothing else makes groups.

    A category that names the groups would stand in for all their traits, so it goes, unless it is in `keep`.
    """
    found = _find(table, labels, declared, keep)
    namers = {node for grouping in found.values() for node in _namers(grouping.codes, grouping.traits, table)}
    nodes = [node for node in range(table.size) if node not in namers or table.names[node] in keep]
    groupings, notices = [], []
    for name, grouping in found.items():
        traits = [node for node in grouping.traits if node in nodes]
        groupings.append(Grouping(grouping.codes, tuple(map(nodes.index, traits))))
        by = [name] * (name in labels) + [table.names[node] for node in grouping.traits if node not in traits]
        notice = f"The rows come in {counted(len(grouping.sizes), 'group')}" + f" by {listed(by)}" * bool(by)
        notices.append(notice + f", each with its own {listed([table.names[t] for t in traits])}" * bool(traits) + ".")
    if len(nodes) < table.size:
        names, levels = tuple(table.names[node] for node in nodes), tuple(table.levels[node] for node in nodes)
        table = Table(names, np.asfortranarray(table.values[:, nodes]), levels)
        table.values.setflags(write=False)
    return Grouped(replace(table, groupings=tuple(groupings)), notices)


def _find(table: Table, labels: Mapping[str, Array], declared: bool, keep: Collection[str]) -> dict[str, Grouping]:
    """The groupings, each under the name of the column that shows it. No column is a trait of two."""
    sample = table.take(slice(SAMPLE_ROWS))
    numbers = {name: table.column(node) for node, name in enumerate(table.names) if not table.levels[node]}
    found: dict[str, Grouping] = {}
    # A trait belongs to the widest labelled groups that fix it. Without labels, the finest key shows the groups best.
    for keys, sign, telling in [(labels, 1, _matters), ({} if declared else numbers, -1, _are_lookups)]:
        counts = {name: _count(column[:SAMPLE_ROWS]) for name, column in keys.items()}
        for name in sorted(keys, key=lambda name: (sign * counts[name], name)):
            key = keys[name][:SAMPLE_ROWS]
            repeats = FEWEST_VARIED <= counts[name] <= sample.rows * MOST_GROUPS
            if not (declared or repeats) or any(_is_known(key, known) for known in found.values()):
                continue
            taken = {node for known in found.values() for node in known.traits}
            traits = tuple(node for node in _fixed_by(key, sample) if node not in taken)
            namers = _namers(key, traits, sample)
            is_node = any(table.names[node] in keep for node in namers)  # which accounts for all that a group shares
            if declared or (not is_node and telling(key, tuple(sorted({*traits} - namers)), sample)):
                found[name] = Grouping.of(joint_codes([keys[name], *map(table.column, traits)]), traits)
    return found


def _namers(key: Array, traits: Nodes, table: Table) -> set[int]:
    """The traits that have a category for nearly every group."""
    return {node for node in traits if len(table.levels[node]) >= max(0.9 * _count(key), FEWEST_VARIED)}


def _count(*columns: Array) -> int:
    return int(joint_codes(columns).max()) + 1


def _is_known(key: Array, known: Grouping) -> bool:
    """Whether a key is the same throughout each group that is already known."""
    codes = known.codes[: len(key)]
    return _count(key, codes) == _count(codes)


def _fixed_by(key: Array, table: Table) -> Nodes:
    """The columns that vary among rows with the same key far more seldom than they do among other rows."""
    groups = Grouping.of(key, ())
    compared = np.flatnonzero(groups.sizes > 1)[:GROUPS_COMPARED]
    places = np.minimum(np.arange(ROWS_COMPARED), groups.sizes[compared, None] - 1) + groups.starts[compared, None]
    varied, by_chance = (np.ptp(table.values[rows], axis=1) > 0 for rows in (groups.order[places], places))
    fixed = by_chance.sum(axis=0) >= np.maximum(FEWEST_VARIED, varied.sum(axis=0) / MOST_VARIED)
    return tuple(np.flatnonzero(fixed).tolist())


def _matters(key: Array, traits: Nodes, table: Table) -> bool:
    """Whether some column differs between the groups, by an F-test on its ranks."""
    groups = Grouping.of(key, traits)
    between, within = len(groups.sizes) - 1, table.rows - len(groups.sizes)
    share = max(groups.sizes @ groups.means(normal_scores(column)) ** 2 for column in table.values.T) / table.rows
    return bool(traits or fdtrc(between, within, share / max(1 - share, 1e-9) * within / between) < CHANCE / table.size)


def _are_lookups(key: Array, traits: Nodes, table: Table) -> bool:
    """Whether a column of numbers fixes others as a town's area fixes its tax rate, and not by a formula.

    A formula of one column, such as its logarithm or its bracket, seldom turns as that column rises. A formula of
    several, such as a price times a count, may fix each of them, but it has far more values than any. So two traits
    must each tell most groups apart, unless the groups are too even in size to have come about by chance.
    """
    firsts = np.unique(key, return_index=True)[1]
    turns = {node: _turns(table.column(node)[firsts]) for node in traits}
    rough = [node for node in traits if turns[node] > ROUGH * len(firsts)]
    if sum(turns[node] for node in rough) < FEWEST_TURNS or len(traits) == table.size:
        return False
    repeats = (
        np.bincount(joint_codes(map(table.column, traits))) - 1
    )  # by chance, their variance is at least their mean
    are_even = chdtr(len(repeats) - 1, len(repeats) * repeats.var() / repeats.mean()) < CHANCE
    return bool(are_even or max(_count(table.column(node)) for node in rough) > FINE * len(firsts))


def _turns(values: Array) -> int:
    steps = np.diff(values)
    return int(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))))
