"""Finds shares of one whole. An exact relation ties them too, though its last term is not in the table."""

from collections.abc import Collection, Iterator

import numpy as np

from cgsearch.support.arrays import Array, standardise
from cgsearch.tables.table import Table

WHOLES = 1.0, 100.0
ROUNDING = 1.01
SAMPLE_ROWS = 2_000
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
        group, total = [first], columns[first]
        while free[first]:
            scores = lines @ standardise(total) * free
            opposed = (place for place in scores.argsort()[: (scores < OPPOSED).sum()].tolist() if place not in group)
            if (place := next((each for each in opposed if (total + columns[each]).max() <= whole), None)) is None:
                break
            group, total = [*group, place], total + columns[place]
        apart = sum(np.roll(columns[place], shift) for shift, place in enumerate(group))
        if np.sum(apart > whole) >= FEWEST_OVER and _compete(columns[group]):
            free[group] = False
            yield group


def _compete(columns: Array) -> bool:
    """Whether no two rise together, given the others: no partial correlation is surely positive."""
    precision = np.linalg.pinv(np.corrcoef(columns))
    scales = np.sqrt(precision.diagonal())
    return bool((precision / np.outer(scales, scales) * np.sqrt(columns.shape[1]) > OPPOSED).all())
