"""What the terminal and the report say beside the edges: hidden causes, regimes, the bootstrap and the check."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from cgsearch.inference.record import BareEdge, Bootstrap, Edge, NodeCheck, Record
from cgsearch.reports import legend
from cgsearch.wording import counted, listed, printable


def hidden_notes(record: Record) -> Iterator[str]:
    for cause in record.hidden:
        chance = legend.probability(cause.probability)
        told = f"{printable(cause.name)}: a cause outside the table, of {listed(cause.columns)} (probability {chance})."
        yield told + " It follows its own past." * (cause.name in record.persistent())


def side_notes(record: Record) -> Iterator[str]:
    """What the regimes changed, the dependences too faint for an edge, and the columns that stand alone."""
    regimes = groupby(record.shifts, key=lambda shift: shift[0])
    if changes := [f"{regime} ({listed([column for _, column in shifts])})" for regime, shifts in regimes]:
        yield f"Mechanisms that differ from the control's: {listed(changes)}."
    if pairs := [f"{faint.source} and {faint.target} (r = {faint.correlation:.2f})" for faint in record.faint]:
        yield f"Surely dependent, but too faintly for an edge: {listed(pairs)}."
    ends = [each.ends for edges in (record.unfolded().edges, record.faint) for each in edges]
    joined = {name for names in ends if len(names) > 1 for name in names}
    if joined and (alone := [node for node in record.nodes if node not in joined]):
        yield f"Linked to no other variable: {listed(alone)}."


def columns(record: Record, edges: list[Edge]) -> dict[str, list[str]]:
    """The figures in a table of these edges, by title."""
    shares = [list(map(legend.percent, column)) for column in zip(*record.frequencies(edges), strict=True)]
    repeats = dict(zip(("Found", "Same way"), shares, strict=True)) if shares and any(shares[0]) else {}
    return legend.figures(edges) | repeats


def bootstrap_notes(record: Record, bootstrap: Bootstrap) -> Iterator[str]:
    """What the frequencies mean, how the consensus differs, and which claims most resamples do not repeat."""
    shares = zip(record.edges, record.frequencies(record.edges), strict=True)
    tested = [(edge, found * (same or 0)) for edge, (found, same) in shares if found is not None]
    resamples = f"{counted(bootstrap.resamples, 'resample')} of {counted(bootstrap.rows, 'row')}"
    if tested:
        yield f"Found is the share of {resamples} that join the two. Same way is the share of those that agree on how."
    else:
        yield f"The search was repeated on {resamples}."
    if record.hidden:
        yield "The resamples take the hidden causes as given, and do not test them again."
    changes = zip(("adds", "drops"), differences(record, bootstrap.consensus), strict=True)
    told = "; it ".join(f"{verb} {listed(edges)}" for verb, edges in changes if edges)
    yield f"The resamples' consensus {told or 'is this graph'}."
    if shaky := [legend.phrase(edge) for edge, share in tested if edge.decided and share < 0.5]:
        yield f"Decided, yet most resamples disagree: {listed(shaky)}."


def differences(record: Record, edges: Sequence[BareEdge]) -> tuple[list[str], list[str]]:
    """The edges that another graph adds to the best one, and those that it drops."""
    best, other = (
        {(e.source, e.target, e.kind, e.lag): legend.phrase(BareEdge(**dict(e))) for e in graph}
        for graph in (record.edges, edges)
    )
    return [other[key] for key in other if key not in best], [best[key] for key in best if key not in other]


def verdict(record: Record) -> str:
    if record.check is None:
        why = "it needs 30 independent rows" if record.finished else "the run was stopped early"
        return f"Model check: not run, since {why}."
    if not record.check.failures:
        return "Model check: passed. What the graph leaves unexplained looks like independent noise."
    return (
        f"Model check: failed at {listed([failure.node for failure in record.check.failures])}. What the graph leaves"
        " unexplained there is not independent noise. Feedback or a missing variable can do this. Treat the edges"
        " there with care, even if they are decided."
    )


def symptom(node: NodeCheck) -> str:
    if node.passed:
        return "nothing to test" if node.p_value is None else "passed"
    partner = "its fitted value" if node.depends_on == node.node else node.depends_on
    return f"failed: {'the size of ' * node.in_spread}its error depends on {partner}"


def p_value(value: float | None) -> str:
    return "" if value is None else "< 0.0001" if value < 1e-4 else f"{value:.{2 if value >= 0.01 else 4}f}"
