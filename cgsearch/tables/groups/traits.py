"""Tests of whether a key, a code for each row, makes groups, and of which columns are their traits."""

from itertools import combinations

import numpy as np
from scipy.special import chdtr, chdtrc, entr, fdtrc

from cgsearch.graphs.structure import Nodes
from cgsearch.support.arrays import Array, count_distinct, joint_codes
from cgsearch.support.ramps import tame
from cgsearch.tables.grouping import Grouping
from cgsearch.tables.table import Table

FEWEST_VARIED = 7  # rows or groups in which a column would vary by chance, for it to be telling that it does not
SLIPS = 0.02  # the share of labelled groups in which a trait may vary all the same
COLLISIONS = 0.25  # the same for a number as the key, which two groups may share
GROUPS_COMPARED, ROWS_COMPARED = 200, 5
FEWEST_TURNS = 10
ROUGH = 1 / 3  # turns for each value of the key; random values make 2/3
FINE = 0.55  # values for each value of the key; a formula with one more input, of two values, leaves half
CHANCE = 1e-4


def fixed_by_label(key: Array, table: Table) -> Nodes:
    """The columns that keep one value in each group, where other rows would differ."""
    groups = Grouping.of(key, ())
    firsts, repeated = groups.firsts[groups.codes], np.count_nonzero(groups.sizes > 1)
    later = np.flatnonzero(firsts != np.arange(table.rows))

    def is_fixed(column: Array) -> bool:
        varied = len(np.unique(firsts[column != column[firsts]]))
        by_chance = np.count_nonzero(column[later] != column[later - 1])
        return bool(by_chance >= FEWEST_VARIED and varied <= SLIPS * min(repeated, by_chance))

    return tuple(node for node in range(table.size) if is_fixed(table.column(node)))


def fixed_by_number(key: Array, table: Table) -> Nodes:
    """The columns that vary among rows with the same key far more seldom than they do among other rows."""
    groups = Grouping.of(key, ())
    compared = np.flatnonzero(groups.sizes > 1)[:GROUPS_COMPARED]
    places = np.minimum(np.arange(ROWS_COMPARED), groups.sizes[compared, None] - 1) + groups.starts[compared, None]
    varied, by_chance = (np.ptp(table.values[rows], axis=1) > 0 for rows in (groups.order[places], places))
    fixed = by_chance.sum(axis=0) >= np.maximum(FEWEST_VARIED, varied.sum(axis=0) / COLLISIONS)
    return tuple(np.flatnonzero(fixed).tolist())


def would_mislead(key: Array, traits: Nodes, namers: Nodes, table: Table) -> bool:
    """Whether rows taken as independent would show dependences that only their groups explain.

    They would not in a balanced experiment whose runs differ by no more than the factors' effects.
    """
    if any(_look_dependent(table.column(a), table.column(b)) for a, b in combinations(traits, 2)):
        return True
    groups = Grouping.of(key, traits)
    weights = np.sqrt(groups.sizes)[:, None]
    design = np.column_stack([np.ones(len(weights)), table.take(groups.firsts).design(traits)]) * weights
    columns = np.array([tame(column) for node, column in enumerate(table.values.T) if node not in traits + namers])
    between, within = len(weights) - np.linalg.matrix_rank(design), table.rows - len(weights)
    if not (len(columns) and between):
        return False
    means = groups.means(columns)
    left = means.T * weights - design @ np.linalg.lstsq(design, means.T * weights)[0]
    noise = np.square(columns - means[:, groups.codes]).sum(axis=1) / within + 1e-300
    return bool(fdtrc(between, within, (np.square(left).sum(axis=0) / between / noise).max()) < CHANCE / table.size)


def are_lookups(key: Array, traits: Nodes, table: Table) -> bool:
    """Whether a column of numbers fixes others as a town's area fixes its tax rate, and not by a formula.

    A formula of one column, such as its logarithm or its bracket, seldom turns as that column rises. A formula of
    several, such as a price times a count, may fix each of them, but it has far more values than any. So two traits
    must each tell most groups apart, unless the groups are too even in size to have come about by chance.
    """
    firsts = np.unique(key, return_index=True)[1]
    turns = {node: _turns(table.column(node)[firsts]) for node in traits}
    rough = [node for node in traits if turns[node] > ROUGH * len(firsts)]
    if sum(turns[node] for node in rough) < FEWEST_TURNS:
        return False
    is_fine = max(count_distinct(table.column(node)) for node in rough) > FINE * len(firsts)
    return is_fine or are_even(joint_codes(map(table.column, traits)))


def are_even(codes: Array) -> bool:
    """Whether the groups' sizes vary too little for chance, under which their repeats vary as much as a Poisson's."""
    repeats = np.bincount(codes) - 1
    return bool(repeats.any() and chdtr(len(repeats) - 1, len(repeats) * repeats.var() / repeats.mean()) < CHANCE)


def _look_dependent(a: Array, b: Array) -> bool:
    """By a G-test on the rows."""
    counts = [np.bincount(joint_codes(columns)) for columns in ([a], [b], [a, b])]
    first, second, joint = (entr(count / len(a)).sum() for count in counts)
    freedom = (len(counts[0]) - 1) * (len(counts[1]) - 1)
    return bool(freedom > len(a) or chdtrc(freedom, max(2 * len(a) * (first + second - joint), 0)) < 0.05)


def _turns(values: Array) -> int:
    steps = np.diff(values)
    return int(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))))
