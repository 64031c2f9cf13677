"""Which experiment to do next."""

from collections import defaultdict
from typing import NamedTuple

from cgsearch.inference.record import Record


class NextExperiment(NamedTuple):
    column: str
    settles: int
    """How many of the undecided edges."""


def next_experiment(record: Record) -> NextExperiment | None:
    """The column whose setting would settle most undecided edges, if the best graph is right.

    Setting x shows which of its neighbours it moves. A settled a -> b then settles b -> c too, unless a and c are
    joined, since any other edge there would make a collider (Meek 1995). But setting x again tells nothing new.
    A column that arrows only enter is an outcome, which can seldom be set, so it is the last resort.
    """
    doubts = [edge for edge in record.edges if edge.reading == "undecided" and not edge.hidden]
    joined = {edge.ends for edge in record.edges}
    touching = defaultdict[str, list[int]](list)
    for place, edge in enumerate(doubts):
        touching[edge.source].append(place)
        if not edge.lag:  # setting a column tells nothing of what came before it
            touching[edge.target].append(place)

    def setting(column: str) -> NextExperiment:
        settled = list(touching[column])
        for known in (doubts[place] for place in settled):  # the list grows meanwhile
            for place in touching[known.target] if known.kind == "directed" else ():
                edge = doubts[place]
                onward = edge.kind == "directed" and edge.source == known.target
                if onward and place not in settled and frozenset((known.source, edge.target)) not in joined:
                    settled.append(place)
        return NextExperiment(column, len(settled))

    arrows = [edge for edge in record.edges if edge.kind == "directed" and edge.source != edge.target]
    outcomes = {edge.target for edge in arrows} - {edge.source for edge in arrows}
    unset = touching.keys() - {column for _, column in record.shifts}
    options = map(setting, sorted(unset - outcomes or unset))
    return max(options, key=lambda each: each.settles, default=None) if record.finished else None
