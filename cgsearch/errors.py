"""The error that names a user's mistake."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from cgsearch.wording import listed

MOST_NAMES_LISTED = 12


class UserError(ValueError):
    """A mistake that the user can mend. The command line prints the message alone and exits with status 2."""


class Unsupported(UserError, NotImplementedError):
    """A part lacks an optional method that the user's choices call for."""


@contextmanager
def explaining(failure: str) -> Iterator[None]:
    """Turn a refusal by the operating system into a UserError: this text, and then the system's reason."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{failure}: {error.strerror}.") from error


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, with the nearest one that does, if any resembles it."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    names = sorted(by_folded.values())
    if not names:
        return UserError(f"Unknown {what} {name!r}: there are none.")
    near = [f" The nearest name is {by_folded[match]!r}." for match in _resembling(name.casefold(), by_folded)]
    choices = f" Choose from: {listed(names)}." if not near or 1 < len(names) <= MOST_NAMES_LISTED else ""
    return UserError(f"Unknown {what} {name!r}.{''.join(near)}{choices}")


def _resembling(name: str, names: Collection[str]) -> list[str]:
    """At most one name: the best of those that this one misspells, abbreviates or shares a word with."""
    likeness = 2 / 3 if len(name) > 2 else 1 / 2  # one wrong letter in three, or in two
    related = [other for other in names if _abbreviates(name, other) or _words(name) & _words(other)]
    return get_close_matches(name, names, 1, likeness) or get_close_matches(name, related, 1, 0)


def _abbreviates(short: str, long: str) -> bool:
    """Whether they start alike, and the letters come in order. The last may stand for a further word."""
    letters = iter(long)
    return len(short) > 2 and short[0] == long[:1] and all(letter in letters for letter in short[:-1])


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", name))
