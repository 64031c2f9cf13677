"""Finds shares of one whole. An exact relation ties them too, though its last term is not in the table."""

from collections.abc import Collection, Iterator

import numpy as np

from cgsearch.support.arrays import Array, standardise
from cgsearch.tables.table import Table

WHOLES = 1.0, 100.0
ROUNDING = 1.01
SAMPLE_ROWS = 2_000
FEWEST = 3  # columns; two often stay under 100 by chance
FEWEST_OVER = 10  # rows that would pass the whole if the columns were independent
OPPOSED = -3.0  # standard errors of a correlation


def find_shares(table: Table, tied: Collection[str]) -> list[tuple[str, ...]]:
    """Groups of columns that never add up to more than a whole, as they often would if each went its own way."""
    sample = table.take(slice(SAMPLE_ROWS))
    numbers = {
        name: column
        for name, levels, column in zip(sample.names, sample.levels, sample.values.T, strict=True)
        if not levels and name not in tied and 0 <= column.min() < column.max()
    }
    found = list[tuple[str, ...]]()
    for whole in WHOLES:
        taken = {name for group in found for name in group}
        parts = {name: column for name, column in numbers.items() if name not in taken and column.max() <= whole}
        names = sorted(parts, key=lambda name: -parts[name].var())
        groups = _groups(np.array([parts[name] for name in names]), whole * ROUNDING) if names[1:] else ()
        found += [tuple(sorted(names[place] for place in group)) for group in groups]
    return found


def _groups(columns: Array, whole: float) -> Iterator[list[int]]:
    """Each column in turn gathers those that fall most surely as the sum rises, while they fit in."""
    lines, free = standardise(columns.T).T / np.sqrt(columns.shape[1]), np.ones(len(columns), bool)
    for first in range(len(columns)):
        group = [first]
        while free[first]:
            scores = lines @ standardise(columns[group].sum(axis=0)) * free
            opposed = scores.argsort()[: (scores < OPPOSED).sum()].tolist()
            larger = ([*group, place] for place in opposed if place not in group)
            if not (found := next((each for each in larger if _compete(columns[each], whole)), None)):
                break
            group = found
        apart = sum(np.roll(columns[place], shift) for shift, place in enumerate(group))
        if len(group) >= FEWEST and np.sum(apart > whole) >= FEWEST_OVER:
            free[group] = False
            yield group


def _compete(columns: Array, whole: float) -> bool:
    """Whether they fit into the whole, and each falls as any other rises: surely so while the rest stay put."""
    if columns.sum(axis=0).max() > whole or np.triu(correlations := np.corrcoef(columns), 1).max() > 0:
        return False
    precision = np.linalg.pinv(correlations)
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    return bool(partial.max() * np.sqrt(columns.shape[1]) < OPPOSED)
