"""Phrases that the notices and errors about tables share."""

from collections.abc import Sequence

MOST_LISTED = 30


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
    return separator.join(items[:MOST_LISTED]) + more
