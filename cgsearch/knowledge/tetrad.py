"""Tetrad's knowledge files, with the meaning that `SimpleDataLoader.loadKnowledge` and `Knowledge` give them there."""

import csv
import re
from typing import NamedTuple

from cgsearch.errors import UserError
from cgsearch.knowledge.statements import Edges, Knowledge, Names, Tier
from cgsearch.structure import FORWARD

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
    orders: list[tuple[Tier, ...]] = []
    required: list[Edges] = []
    forbidden: list[Edges] = []
    for title, lines in _sections(_lines(text, source)).items():
        if title.startswith(("addtemporal", "tierstructure")):
            tiers, flagged = _tiers(lines)
            orders += [tiers] if tiers else []
            forbidden += flagged
        else:
            edges = _groups(lines) if title.endswith("group") else [_arrow(line) for line in lines]
            (required if title.startswith("require") else forbidden).extend(edges)
    return Knowledge(tuple(orders), tuple(required), tuple(forbidden), arrows_rule_links=True)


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


def _tiers(lines: list[Line]) -> tuple[tuple[Tier, ...], list[Edges]]:
    """The tiers, and the arrows that their flags forbid: `*` within the tier, `-` to any tier past the next."""
    tiers: dict[int, Tier] = {}
    flags: dict[int, str] = {}
    for line in lines:
        if not (match := TIER.fullmatch(line.text)):
            raise UserError(f"{line.place}: Expected a tier, such as '1 a b c', or a section, not {line.text!r:.60}.")
        number = int(match["number"])
        tier = tiers.get(number, Tier((), line.place))
        tiers[number] = tier._replace(names=tier.names + line._replace(text=match["names"] or " ").names())
        flags[number] = flags.get(number, "") + match["flags"]
    forbidden = []
    for number, (names, place) in tiers.items():
        if "*" in flags[number]:
            forbidden.append(Edges(names, names, FORWARD, place))
        if "-" in flags[number]:
            distant = tuple(name for later, tier in tiers.items() if later > number + 1 for name in tier.names)
            forbidden.append(Edges(names, distant, FORWARD, place))
    return tuple(tiers[number] for number in sorted(tiers)), forbidden


def _arrow(line: Line) -> Edges:
    names = line.names()
    if len(names) != 2 or (names[0] == names[1] and "*" not in names[0]):
        raise UserError(f"{line.place}: Expected two names, a cause and its effect, not {line.text!r:.60}.")
    return Edges(names[:1], names[1:], FORWARD, line.place)


def _groups(lines: list[Line]) -> list[Edges]:
    if len(lines) % 2:
        raise UserError(f"{lines[-1].place}: A group needs a line of causes and then a line of effects.")
    return [Edges(a.names(), b.names(), FORWARD, a.place) for a, b in zip(lines[::2], lines[1::2], strict=True)]
