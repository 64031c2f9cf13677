"""Finds rows that come in groups: by a label that repeats, or by columns that repeat their values together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from cgsearch.graphs.structure import Nodes
from cgsearch.support.arrays import Array, count_distinct, joint_codes
from cgsearch.tables.columns.identifiers import is_key_name
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.groups.traits import are_even, are_lookups, fixed_by_label, fixed_by_number, would_mislead
from cgsearch.tables.limits import FEW_LEVELS
from cgsearch.tables.table import Table
from cgsearch.wording import counted, listed

SAMPLE_ROWS = 20_000  # groups that hardly repeat within this many rows are too many to mislead a fit
FEWEST_GROUPS = 7  # of more than one row
MOST_KEYS = 0.6  # for each row; a column with more values repeats too seldom to show groups without a label
NEARLY_ALL = 0.9


def group_rows(
    table: Table, labels: Mapping[str, Array], declared: bool, keep: Collection[str]
) -> tuple[Table, list[str]]:
    """The table with its groupings, and a notice for each.

    `labels` are columns that are no nodes, with -1 where missing. If they are `declared`, nothing else makes groups.
    A category that names the groups would stand in for all their traits, so it goes, unless it is in `keep`.
    """
    finder = _Finder(table, table.take(slice(SAMPLE_ROWS)), keep)
    # A trait belongs to the widest labelled groups that fix it. Without labels, the finest key shows the groups best.
    for name in sorted(labels, key=lambda name: (labels[name].max(), name)):
        finder.try_label(name, labels[name], declared)
    if not declared:
        counts = [count_distinct(column) for column in finder.sample.values.T]
        for node in sorted(range(table.size), key=lambda node: -counts[node]):
            if FEWEST_GROUPS <= counts[node] <= MOST_KEYS * finder.sample.rows:
                (finder.try_category if table.levels[node] else finder.try_number)(node)
    return replace(table, groupings=tuple(finder.groupings)).without(finder.namers), finder.notices


@dataclass
class _Finder:
    table: Table
    sample: Table
    keep: Collection[str]
    groupings: list[Grouping] = field(default_factory=list)
    namers: set[int] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)

    def try_label(self, name: str, labels: Array, declared: bool) -> None:
        key = _filled(labels, np.arange(len(labels)))
        if not (declared or self._is_new(key[:SAMPLE_ROWS])):
            return
        traits, namers = self._free(key, fixed_by_label(key[:SAMPLE_ROWS], self.sample))
        if declared or self._is_needed(key[:SAMPLE_ROWS], traits, namers):
            if traits:  # or each row without a label would count them once more
                key = _filled(labels, joint_codes(map(self.table.column, traits)))
            self._add(key, traits, namers, name)

    def try_category(self, node: int) -> None:
        """Months or regions are causes in their own right, unless they are many and bring several traits along."""
        key, is_key = self.sample.column(node), is_key_name(self.table.names[node])
        if (is_key or len(self.table.levels[node]) > FEW_LEVELS) and self._is_new(key):
            traits, namers = self._free(key, fixed_by_label(key, self.sample))
            if len(traits) >= (1 if is_key else 2) and self._is_needed(key, traits, namers):
                self._add(self.table.column(node), traits, namers)

    def try_number(self, node: int) -> None:
        key = self.sample.column(node)
        traits, namers = self._free(key, fixed_by_number(key, self.sample))
        if not (1 < len(traits) < self.table.size and self._is_new(key) and self._may_go(namers)):
            return
        # In a panel, the years cross the firms, however smoothly their traits run.
        crosses = any(self._cells(key, known) > NEARLY_ALL * len(key) for known in self.groupings)
        if are_lookups(key, traits, self.sample) or (crosses and are_even(joint_codes([key]))):
            self._add(joint_codes(map(self.table.column, traits)), traits, namers)

    def _is_new(self, key: Array) -> bool:
        """Whether a key repeats, and is not the same throughout each group that is already known."""
        repeats = int((np.bincount(joint_codes([key])) > 1).sum()) >= FEWEST_GROUPS
        return repeats and all(self._cells(key, g) > count_distinct(g.codes[: len(key)]) for g in self.groupings)

    def _cells(self, key: Array, known: Grouping) -> int:
        return count_distinct(key, known.codes[: len(key)])

    def _free(self, key: Array, fixed: Nodes) -> tuple[Nodes, Nodes]:
        """Those not yet taken: the traits, and the columns that have a category for nearly every group."""
        free = [node for node in fixed if not any(node in known.traits for known in self.groupings)]
        fewest = max(NEARLY_ALL * count_distinct(key[:SAMPLE_ROWS]), FEWEST_GROUPS) if free else 0
        namers = tuple(node for node in free if len(self.table.levels[node]) >= fewest)
        return tuple(node for node in free if node not in namers), namers

    def _is_needed(self, key: Array, traits: Nodes, namers: Nodes) -> bool:
        return self._may_go(namers) and would_mislead(key, traits, namers, self.sample)

    def _may_go(self, namers: Nodes) -> bool:
        """One that stays is a cause like any other, and accounts for all that a group shares."""
        return not any(self.table.names[node] in self.keep for node in namers)

    def _add(self, key: Array, traits: Nodes, namers: Nodes, label: str | None = None) -> None:
        names, dropped = self.table.names, [node for node in namers if self._may_go((node,))]
        self.groupings.append(grouping := Grouping.of(key, tuple(sorted(traits + namers))))
        self.namers.update(dropped)
        by = f" by {label}" if label else ""
        each = f", each with its own {listed([names[node] for node in traits])}" if traits else ""
        self.notices.append(f"The rows come in {counted(len(grouping.sizes), 'group')}{by}{each}.")
        if dropped:
            self.notices.append(
                f"Left out, as it only names those groups: {listed([names[node] for node in dropped])}."
                " To keep it as a variable, make it a category with --types."
            )


def _filled(labels: Array, kinds: Array) -> Array:
    """A row without a label joins a labelled row of its kind, or else the other rows of its kind."""
    known = labels >= 0
    stand_ins = labels.max() + 1 + np.arange(kinds.max() + 1)
    stand_ins[kinds[known]] = labels[known]
    return np.where(known, labels, stand_ins[kinds])
