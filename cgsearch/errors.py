"""The error that names a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches

from cgsearch.wording import listed

MOST_NAMES_LISTED = 12


class UserError(ValueError):
    """A mistake that the user can mend. The command line prints the message alone and exits with status 2."""


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, with the nearest one that does."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    names = sorted(by_folded.values())
    if not names:
        return UserError(f"Unknown {what} {name!r}: there are none.")
    [nearest] = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    choices = f" Choose from: {listed(names)}." if 1 < len(names) <= MOST_NAMES_LISTED else ""
    return UserError(f"Unknown {what} {name!r}. The nearest name is {by_folded[nearest]!r}.{choices}")
