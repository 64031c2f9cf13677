"""From the names in a user's knowledge to the columns of the table."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING
from unicodedata import normalize

from cgsearch.errors import MOST_NAMES_LISTED, UserError, unknown

if TYPE_CHECKING:
    from cgsearch.tables import Prepared


class Columns:
    """All of the data's columns. Those that are constant or left out can be named, but have no node."""

    def __init__(self, prepared: "Prepared") -> None:
        self._node = {name: node for node, name in enumerate(prepared.table.names)}
        self._kind = prepared.kinds | prepared.left_out
        self._composed = {normalize("NFC", name): name for name in self._kind}  # é has two encodings

    def matching(self, names: Iterable[str]) -> list[str]:
        """The columns meant. In a name that no column has, `*` stands for any text."""
        found = []
        for name in names:
            if name in self._kind:
                found.append(name)
            elif twin := self._composed.get(normalize("NFC", name)):
                found.append(twin)
            elif "*" in name:
                pattern = re.sub(r"[\[?]", r"[\g<0>]", name)
                found += [column for column in self._kind if fnmatchcase(column, pattern)]
        return found

    def nodes(self, names: Iterable[str]) -> list[int]:
        return [self._node[name] for name in self.matching(names) if name in self._node]

    def excluded(self, names: Iterable[str]) -> bool:
        return any(self._kind[name] == "excluded" for name in self.matching(names))

    def refuse_unknown(self, mentions: Iterable[tuple[Iterable[str], str]]) -> None:
        """Name the misspellings all at once, so that one edit mends the file."""
        wrong: dict[str, str] = {}
        for names, place in mentions:
            for name in names:
                if len(wrong) < MOST_NAMES_LISTED and not self.matching([name]):
                    wrong.setdefault(name, place)
        lines = [f"{place}: {unknown('column', name, self._kind)}" for name, place in wrong.items()]
        if lines:
            raise UserError("\n".join([*(line.partition(" Choose from: ")[0] for line in lines[:-1]), lines[-1]]))

    def refuse_unusable(self, names: tuple[str, ...], rule: str) -> None:
        """A required edge must not vanish because we, and not the user, set a column aside."""
        for name in self.matching(name for name in names if "*" not in name or name in self._kind):
            if name not in self._node and (kind := self._kind[name]) != "excluded":
                state = "is constant" if kind == "constant" else f"was left out ({kind})"
                remedy = "" if kind in ("constant", "empty") else ", or give the column a type with --types"
                raise UserError(f"Cannot obey {rule}: the column {name!r} {state}. Remove the rule{remedy}.")
