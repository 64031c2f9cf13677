"""Words among numbers: slips, labels, or the categories that a column is made of."""

import re

import numpy as np

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array
from cgsearch.tables.limits import FEW_LEVELS, MOST_LEVELS

LABEL = re.compile(r"\d+[-_]?[A-Za-z]|[A-Za-z][-_]?\d+")


def are_group_labels(words: dict[int, str], numbers: Array, counts: Array) -> bool:
    """Whether these words are labels such as `136A` among many whole numbers. A slip would not repeat."""
    known = numbers[np.isfinite(numbers)]
    whole = len(known) > FEW_LEVELS and (known >= 0).all() and not (known % 1).any()
    return bool(whole and all(map(LABEL.fullmatch, words.values())) and counts[list(words)].max() > 1)


def are_strays(words: dict[int, str], numbers: Array, counts: Array) -> bool:
    """Whether these words are slips in a column of numbers, and not the categories or labels that it is made of."""
    known = np.isfinite(numbers)
    word_cells, number_cells = counts[list(words)].sum(), counts[known].sum()
    if len(words) > MOST_LEVELS and word_cells > 0.1 * number_cells:
        return False  # labels, some of them all digits
    brackets = all(re.search(r"\d", word) and counts[code] > 1 for code, word in words.items())
    if brackets and len(numbers) <= FEW_LEVELS and not (numbers[known] % 1).any():
        return False  # 0, 1, 2, 3+
    return bool(number_cells > word_cells or known.sum() > max(FEW_LEVELS, len(words)))


def stray_error(name: str, word: str, row: object, count: int) -> UserError:
    if word == name:
        return UserError(f"Row {row} repeats the header of the column {name!r}, as in joined files. Delete such rows.")
    more = f" and {count - 1:,} more like it" if count > 1 else ""
    return UserError(
        f"The column {name!r} holds numbers, but row {row} has {word[:40]!r}{more}."
        " If that marks a missing cell, add it with --missing. If the column labels groups, name it in --groups."
        " Or else correct such cells, --exclude the column, or make it a category with --types."
    )
