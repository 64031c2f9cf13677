"""Phrases that notices, errors and results share."""

import re
from collections.abc import Mapping, Sequence

MOST_LISTED = 30

# Control characters, direction overrides and non-characters: XML forbids some, and a terminal obeys others.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with its control characters spelt out, as in a Python string."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, letters: int) -> str:
    text = printable(text)
    return text if len(text) <= letters else text[: letters - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
    return printable(", ".join(items[:MOST_LISTED])) + more


def listings(found: Mapping[str, Sequence[str]]) -> list[str]:
    """Each sentence that has any items, with them `listed` in place of its {}."""
    return [sentence.format(listed(items)) for sentence, items in found.items() if items]


def lag_name(column: str, lag: int, change: bool = False) -> str:
    """The name of a column's earlier value, or of its change at that step."""
    return f"{column} ({'change at ' * change}lag {lag})"
