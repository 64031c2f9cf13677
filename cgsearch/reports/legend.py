"""The wording that the terminal, the pictures, the report and the exports share."""

import unicodedata
from itertools import groupby

from cgsearch.inference.next_experiment import next_experiment
from cgsearch.inference.record import (
    BareEdge,
    Bootstrap,
    Check,
    Edge,
    Hidden,
    NodeCheck,
    PairFrequency,
    Reading,
    Record,
)
from cgsearch.wording import counted, listed, printable

MEANINGS: dict[Reading, str] = {
    "cause": "changing the first changes the second",
    "dependent errors": "something outside the table, such as a hidden common cause, moves both",
    "undecided": "the two are linked, but the data do not say how, or how directly; the mark is only the best guess",
    "supplied": "required by your knowledge, whatever the data say",
}
COLOURS: dict[Reading, str] = {
    "cause": "#1f2933",
    "dependent errors": "#b4480b",
    "undecided": "#6f7c8a",
    "supplied": "#1769c2",
}
EVIDENCE = (
    "Evidence is the score lost without the edge. Direction is the score lost when the two are joined in the next"
    " best way."
)
SIZE = "Size is how far an arrow moves its target, in standard deviations, or a link's correlation."
TURNS = "A ~ marks one that is not monotone."
NOT_WEIGHED = "A dash means that no rival was allowed, or that time ran out."
LAGGED = "A number in an arrow is its lag: the steps that the effect takes."
UNFINISHED = "Unfinished: the run was stopped early. This is the best graph so far."


def width(text: str) -> int:
    """The cells that a text fills in a terminal."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if unicodedata.category(c) != "Mn")


def amount(value: float | None) -> str:
    return "-" if value is None else f"{value:z,.1f}"


def size(edge: Edge) -> str:
    return "-" if edge.size is None else f"{edge.size:+z.2f}" if edge.monotone else f"~{abs(edge.size):.2f}"


def mark(edge: BareEdge) -> str:
    """`->` or `--`; with a question mark inside if the edge is undecided, and any lag, as in `-2->`."""
    doubt = "?" if isinstance(edge, Edge) and edge.reading == "undecided" else ""
    if edge.lag:
        return f"-{doubt}{edge.lag}->"
    return f"-{doubt}>" if edge.kind == "directed" else f"-{doubt}-"


def phrase(edge: BareEdge) -> str:
    return printable(f"{edge.source} {mark(edge)} {edge.target}")


def meanings(edges: list[Edge]) -> dict[Reading, str]:
    """What the readings among these edges mean."""
    used = {edge.reading for edge in edges}
    return {reading: meaning for reading, meaning in MEANINGS.items() if reading in used}


def evidence_note(edges: list[Edge]) -> str:
    gaps = any(None in (edge.evidence, edge.direction_evidence) for edge in edges)
    sized, turns = any(edge.size is not None for edge in edges), not all(edge.monotone for edge in edges)
    lagged = any(edge.lag for edge in edges)
    return " ".join([*[SIZE] * sized, *[TURNS] * turns, EVIDENCE, *[NOT_WEIGHED] * gaps, *[LAGGED] * lagged])


def headline(record: Record) -> str:
    rows = "" if record.rows is None else f", {counted(record.rows, 'row')}"
    undecided = sum(edge.reading == "undecided" for edge in record.edges)
    edges = f"{counted(len(record.edges), 'edge')}, {undecided or 'none'} undecided" if record.edges else "no edges"
    edges += f"; {counted(len(record.hidden), 'hidden cause')}" * bool(record.hidden)
    return f"{counted(len(record.nodes), 'variable')}{rows}: {edges}. Score {amount(record.score)}."


def unlinked(record: Record) -> list[str]:
    pairs = [(each.source, each.target) for edges in (record.edges, record.faint) for each in edges]
    joined = {
        name for names in [*pairs, *(cause.columns for cause in record.hidden)] if len({*names}) > 1 for name in names
    }
    return [node for node in record.nodes if node not in joined]


def in_brief(record: Record) -> Record:
    """Without the edges that a line about each hidden cause tells of."""
    told = {(cause.name, column) for cause in record.hidden for column in cause.columns}
    return record.model_copy(update={"edges": [e for e in record.unfolded().edges if (e.source, e.target) not in told]})


def hidden_note(cause: Hidden) -> str:
    chance = percent(cause.probability)
    return f"{cause.name}: a cause outside the table, of {listed(cause.columns)} (probability {chance})."


def faint_note(record: Record) -> str:
    pairs = [f"{faint.source} and {faint.target} (r = {faint.correlation:.2f})" for faint in record.faint]
    return f"Surely dependent, but too faintly for an edge: {listed(pairs)}."


def experiment_notes(record: Record) -> list[str]:
    """What each regime changed, and what to try next."""
    regimes = groupby(record.shifts, key=lambda shift: shift[0])
    changes = [f"{regime} ({listed([column for _, column in shifts])})" for regime, shifts in regimes]
    notes = [f"Mechanisms that differ from the control's: {listed(changes)}."] if changes else []
    if proposal := next_experiment(record):
        settled = counted(proposal.settles, "undecided edge")
        notes.append(f"An experiment that sets {proposal.column} would settle the most: up to {settled}.")
    return notes


def frequencies(bootstrap: Bootstrap, edges: list[Edge]) -> list[tuple[float, float | None]]:
    """For each edge, the share of resamples that join its nodes, and the share of those that do so in the same way."""

    def key(edge: Edge | PairFrequency) -> object:
        return (edge.source, edge.target, edge.lag) if edge.lag else frozenset((edge.source, edge.target))

    pairs = {key(pair): pair for pair in bootstrap.pairs}

    def same_way(edge: Edge, pair: PairFrequency) -> float:
        if edge.kind == "undirected":
            return pair.undirected
        return pair.forward if edge.source == pair.source else pair.backward

    found = [(edge, pairs.get(key(edge))) for edge in edges]
    return [(pair.presence, same_way(edge, pair)) if pair else (0.0, None) for edge, pair in found]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:z.0%}"


def bootstrap_notes(record: Record, bootstrap: Bootstrap) -> list[str]:
    """What the frequencies mean, how the consensus differs, and which claims most resamples do not repeat."""
    changes = zip(("adds", "drops"), differences(record, bootstrap.consensus), strict=True)
    told = "; it ".join(f"{verb} {listed(edges)}" for verb, edges in changes if edges)
    resamples = f"{counted(bootstrap.resamples, 'resample')} of {counted(bootstrap.rows, 'row')}"
    notes = [
        f"Found is the share of {resamples} that join the two. Same way is the share of those that agree on how."
        if record.edges
        else f"The search was repeated on {resamples}.",
        f"The resamples' consensus {told or 'is this graph'}.",
    ]
    shares = zip(record.edges, frequencies(bootstrap, record.edges), strict=True)
    if shaky := [phrase(edge) for edge, (found, same) in shares if edge.decided and found * (same or 0) < 0.5]:
        notes.append(f"Decided, yet most resamples disagree: {listed(shaky)}.")
    return notes


def verdict(check: Check | None) -> str:
    if check is None:
        return "Model check: not run. It needs a finished search and a few dozen rows."
    if not check.failures:
        return "Model check: passed. What the graph leaves unexplained looks like independent noise."
    return (
        f"Model check: failed at {listed([failure.node for failure in check.failures])}. What the graph leaves"
        " unexplained there still depends on other variables. Feedback, noise that does not simply add, or a missing"
        " variable can do this. Treat the edges there with care, even if they are decided."
    )


def symptom(node: NodeCheck) -> str:
    if node.passed:
        return "nothing to test" if node.p_value is None else "passed"
    partner = "its fitted value" if node.depends_on == node.node else node.depends_on
    return f"failed: {'the size of ' * node.in_spread}its error depends on {partner}"


def chance(p_value: float | None) -> str:
    return "-" if p_value is None else "< 0.0001" if p_value < 1e-4 else f"{p_value:.{2 if p_value >= 0.01 else 4}f}"


def differences(record: Record, edges: list[BareEdge]) -> tuple[list[str], list[str]]:
    """The edges that another graph adds to the best one, and those that it drops."""
    best, other = ({(e.source, e.target, e.kind, e.lag): e for e in graph} for graph in (record.edges, edges))
    added = [phrase(other[key]) for key in other if key not in best]
    return added, [phrase(BareEdge(**best[key].model_dump())) for key in best if key not in other]
