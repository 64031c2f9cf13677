"""How an edge is written, and what its marks mean. The terminal, the pictures, the report and the exports share it."""

import unicodedata
from math import floor

from cgsearch.inference.record import BareEdge, Edge, Grounds, Reading
from cgsearch.wording import printable

MEANINGS: dict[Reading, str] = {
    "cause": "changing the first changes the second, if the rows are a fair sample, the columns are measured well and"
    " nothing feeds back within a row",
    "dependent errors": "something outside the table, such as a hidden common cause, moves both",
    "undecided": "linked, but the data do not say how, or how directly; the mark is the best guess",
    "supplied": "required by your knowledge, whatever the data say",
}
GROUNDS: dict[Grounds, str] = {
    "knowledge": "your knowledge rules out the reverse",
    "time": "the cause comes first",
    "experiment": "the regimes show which way a change spreads",
    "collider": "the reverse would change which columns are independent",
    "shape": "only the form of the curve and its noise tells the direction",
}
COLOURS: dict[Reading, str] = {
    "cause": "#1f2933",
    "dependent errors": "#b4480b",
    "undecided": "#66727f",
    "supplied": "#1769c2",
}
HIDDEN_COLOUR = "#7a3fb0"
SIZE = "how far an arrow moves its target, in standard deviations; or a link's correlation"
TURNS = "the target both rises and falls with the source, or the source's categories have no order"
LAG = "the effect takes this many steps"
EVIDENCE = "the score lost without the edge"
DIRECTION = "the score lost when the two are joined in the next best way"


def width(text: str) -> int:
    """The cells that a text fills in a terminal."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if unicodedata.category(c) != "Mn")


def amount(value: float | None) -> str:
    return "" if value is None else f"{value:z,.1f}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:z.0%}"


def percentage(chance: float) -> int:
    """Rounded down, so that no undecided edge shows 90%, and none shows certainty."""
    return min(floor(100 * chance + 1e-9), 99)


def probability(chance: float | None) -> str:
    return "" if chance is None else f"{percentage(chance)}%"


def size(edge: Edge) -> str:
    return "" if edge.size is None else f"{edge.size:+z.2f}" if edge.monotone else f"{abs(edge.size):.2f}"


def mark(edge: BareEdge) -> str:
    """`->` or `--`; with a question mark inside if the edge is undecided, and any lag, as in `-2->`."""
    doubt = "?" if isinstance(edge, Edge) and edge.reading == "undecided" else ""
    if edge.lag:
        return f"-{doubt}{edge.lag}->"
    return f"-{doubt}>" if edge.kind == "directed" else f"-{doubt}-"


def phrase(edge: BareEdge) -> str:
    return printable(f"{edge.source} {mark(edge)} {edge.target}")


def claim(edge: Edge) -> str:
    """The reading, with its grounds or the reason for doubt."""
    if edge.reading == "cause" and edge.grounds:
        return f"cause, by {edge.grounds}"
    return printable(f"undecided: {edge.reason}") if edge.reading == "undecided" and edge.reason else edge.reading


def figures(edges: list[Edge]) -> dict[str, list[str]]:
    """The columns of a table of edges. The score's own figures stand in where it gave no probabilities."""
    columns = {"Probability": [probability(edge.probability) for edge in edges], "Size": list(map(size, edges))}
    if not any(columns["Probability"]):
        columns["Evidence"] = [amount(edge.evidence) for edge in edges]
        columns["Direction"] = [amount(edge.direction_evidence) for edge in edges]
    return {title: cells for title, cells in columns.items() if any(cells)}


def key(edges: list[Edge]) -> dict[str, str]:
    """What the words and signs in a table of these edges mean."""
    readings = {edge.reading for edge in edges}
    grounds = {edge.grounds for edge in edges if edge.reading == "cause"}
    terms: dict[str, str] = {reading: meaning for reading, meaning in MEANINGS.items() if reading in readings}
    terms |= {f"by {ground}": meaning for ground, meaning in GROUNDS.items() if ground in grounds}
    terms |= {f"-{lag}->": LAG for lag in sorted({edge.lag for edge in edges} - {0})[-1:]}
    columns = {"Size": SIZE, "Evidence": EVIDENCE, "Direction": DIRECTION}
    terms |= {title.lower(): columns[title] for title in figures(edges) if title in columns}
    return terms | ({} if all(edge.monotone for edge in edges) else {"no sign": TURNS})
