"""Tetrad's knowledge files, with the meaning that `SimpleDataLoader.loadKnowledge` and `Knowledge` give them there."""

import csv
import re
from typing import NamedTuple

from cgsearch.errors import UserError
from cgsearch.graphs.knowledge.statements import Edges, Group, Knowledge, Names
from cgsearch.graphs.structure import FORWARD

SECTIONS = ("addtemporal", "tierstructure", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
COMMENTS = ("//", "#")
TIER = re.compile(r"(?P<number>\d{1,9})(?P<flags>[*-]*)(?:\s+(?P<names>.*))?")


class Line(NamedTuple):
    text: str
    place: str
    delimiter: str

    def names(self) -> Names:
        text = self.text.replace("\t", " ").replace("\xa0", " ")
        [cells] = csv.reader([text], delimiter=self.delimiter, skipinitialspace=True)
        return tuple(cell.strip() for cell in cells if cell.strip())


def is_tetrad(text: str) -> bool:
    lines = _lines(text, "")
    return bool(lines) and lines[0].text.lower().startswith(("/knowledge", *SECTIONS))


def read_tetrad(text: str, source: str) -> Knowledge:
    """A tier flagged `*` has no edges within it, and one flagged `-` causes the next tier at most."""
    sections = _sections(_lines(text, source))
    required = [*map(_arrow, sections.pop("requiredirect", [])), *_groups(sections.pop("requiredgroup", []))]
    forbidden = [*map(_arrow, sections.pop("forbiddirect", [])), *_groups(sections.pop("forbiddengroup", []))]
    main: list[Group] = []
    unlinked: list[Group] = []
    for title, lines in sections.items():
        tiers, flags = _tiers(lines)
        for number, tier in tiers.items():
            if "*" in flags[number]:
                unlinked.append(tier)
            if "-" in flags[number]:
                forbidden.append(_arrows(tier, [other for later, other in tiers.items() if later > number + 1]))
            if title == "addtemporal":
                main.append(tier)
            else:  # a further order of tiers, beside the main one
                forbidden.append(_arrows(tier, [other for earlier, other in tiers.items() if earlier < number]))
    return Knowledge(tuple(main), tuple(required), tuple(forbidden), tuple(unlinked), forbid_links_too=True)


def _lines(text: str, source: str) -> list[Line]:
    delimiter = "," if re.search(r"(?im)^/knowledge.*comma", text) else " "
    lines = (Line(line.strip(), f"{source}, line {n}", delimiter) for n, line in enumerate(text.splitlines(), 1))
    return [line for line in lines if line.text and not line.text.startswith(COMMENTS)]


def _sections(lines: list[Line]) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    current = None
    for line in lines:
        title = line.text.lower()
        if title in SECTIONS:
            current = sections.setdefault(title, [])
        elif title.split()[0] == "tierstructure":
            current = sections.setdefault(f"{title} {line.place}", [])
        elif current is not None:
            current.append(line)
        elif not title.startswith("/knowledge"):
            raise UserError(f"{line.place}: Expected one of {', '.join(SECTIONS)}, not {line.text!r:.60}.")
    return sections


def _tiers(lines: list[Line]) -> tuple[dict[int, Group], dict[int, str]]:
    """The tiers in order and their flags, both by number."""
    tiers: dict[int, Group] = {}
    flags: dict[int, str] = {}
    for line in lines:
        if not (match := TIER.fullmatch(line.text)):
            raise UserError(f"{line.place}: Expected a tier, such as '1 a b c', or a section, not {line.text!r:.60}.")
        number = int(match["number"])
        tier = tiers.get(number, Group((), line.place))
        tiers[number] = tier._replace(names=tier.names + line._replace(text=match["names"] or " ").names())
        flags[number] = flags.get(number, "") + match["flags"]
    return dict(sorted(tiers.items())), flags


def _arrows(tier: Group, others: list[Group]) -> Edges:
    return Edges(tier.names, tuple(name for other in others for name in other.names), FORWARD, tier.place)


def _arrow(line: Line) -> Edges:
    names = line.names()
    if len(names) != 2 or (names[0] == names[1] and "*" not in names[0]):
        raise UserError(f"{line.place}: Expected two names, a cause and its effect, not {line.text!r:.60}.")
    return Edges(names[:1], names[1:], FORWARD, line.place)


def _groups(lines: list[Line]) -> list[Edges]:
    if len(lines) % 2:
        raise UserError(f"{lines[-1].place}: A group needs a line of causes and then a line of effects.")
    return [Edges(a.names(), b.names(), FORWARD, a.place) for a, b in zip(lines[::2], lines[1::2], strict=True)]
