"""What the report tells of one edge when it is picked."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cgsearch.inference.record import Edge, Possibility, Record, slot
from cgsearch.reports import legend
from cgsearch.reports.focus import arranged
from cgsearch.reports.page import charts

NEGLIGIBLE = 0.01


class Card(NamedTuple):
    edge: Edge
    nodes: tuple[int, int]
    """The numbers of its ends."""
    facts: dict[str, str]
    charts: list[charts.Chart]


def cards(record: Record) -> Iterator[Card]:
    """One for each edge of the record with its hidden causes as nodes."""
    whole = arranged(record)
    ways = defaultdict[object, list[Possibility]](list)
    number = {name: node for node, name in enumerate(whole.nodes)}
    for way in record.probabilities:
        ways[slot(way)].append(way)
    for edge in whole.edges:
        losses = [
            _explained(legend.amount(edge.evidence), "without it"),
            _explained(legend.amount(edge.direction_evidence), "if joined in the next best way"),
        ]
        facts = {
            "Reading": legend.claim(edge),
            "Probability": legend.probability(edge.probability),
            "Size": _explained(legend.size(edge), _size_meaning(edge)),
            "Grounds": legend.GROUNDS.get(edge.grounds, ""),
            "Rivals": _rivals(edge, ways[slot(edge)]),
            "Score lost": "; ".join(filter(None, losses)),
        }
        fit = record.fit_of(edge.target)
        curves = [charts.curve_chart(fit, curve) for curve in record.curves_of(edge)] if fit else []
        ends = number[edge.source], number[edge.target]
        yield Card(edge, ends, {title: fact for title, fact in facts.items() if fact}, curves)


def _rivals(edge: Edge, ways: list[Possibility]) -> str:
    """The other ways to join the pair, and what they leave for no edge at all."""
    if not ways:
        return ""
    others = [way for way in ways if way.kind != edge.kind or (way.kind == "directed" and way.source != edge.source)]
    chances = [(way.probability, legend.phrase(way)) for way in others]
    chances.append((1 - sum(way.probability for way in ways), "no edge"))
    close = [f"{text} ({chance:.0%})" for chance, text in sorted(chances, reverse=True) if chance >= NEGLIGIBLE]
    return "; ".join(close) or "none comes close"


def _size_meaning(edge: Edge) -> str:
    if edge.kind == "undirected":
        return "(the correlation of the two errors)"
    return f"standard deviations of {edge.target}" + ", and not monotone" * (not edge.monotone)


def _explained(figure: str, meaning: str) -> str:
    return figure and f"{figure} {meaning}"
