"""What a result comes to, in a line and a few sentences."""

from collections.abc import Iterator, Sequence

from cgsearch.inference.next_experiment import next_experiment
from cgsearch.inference.record import Edge, Record
from cgsearch.reports import legend
from cgsearch.reports.focus import arranged
from cgsearch.wording import counted, printable

MOST_NAMED = 3


def own_edges(record: Record) -> list[Edge]:
    """With hidden causes as nodes, but without the arrows to their columns, which one line tells of."""
    told = {(cause.name, column) for cause in record.hidden for column in cause.columns}
    return [edge for edge in arranged(record).edges if (edge.source, edge.target) not in told]


def extent(record: Record) -> str:
    rows = "" if record.rows is None else f", {counted(record.rows, 'row')}"
    found = [(len(record.hidden), "hidden cause"), (len(own_edges(record)), "edge")]
    counts = " and ".join(counted(*each) for each in found if each[0])
    return f"{counted(len(record.nodes), 'variable')}{rows}, {counts or 'no edges'}"


def summary(record: Record) -> str:
    """The surest findings, what is open, and what would settle it."""
    if not record.finished:
        return "Unfinished: the run was stopped early. This is the best graph so far, and no more than a guess."
    return printable(" ".join([*_findings(record), *_doubts(record)]))


def _findings(record: Record) -> Iterator[str]:
    edges = [edge for edge in own_edges(record) if edge.source != edge.target]
    if causes := [_effect(edge, record) for edge in edges if edge.reading == "cause"]:
        lead = f"The surest of {len(causes):,} causes" if len(causes) > MOST_NAMED else "Found"
        unit = ", with sizes in standard deviations" * any(edge.size is not None for edge in edges)
        yield f"{lead}{unit}: {_joined(causes[:MOST_NAMED])}."
    elif not edges and not record.hidden:
        yield "No variable was found to act on another."
    elif any(edge.reading == "undecided" for edge in edges) and not record.hidden:
        yield "The data decide no cause."
    if count := len(record.hidden):
        columns = {column for cause in record.hidden for column in cause.columns}
        subject, verb = ("A cause", "lies") if count == 1 else (counted(count, "cause"), "lie")
        verb = "may lie" if _doubted_causes(record) else verb
        yield f"{subject} outside the table {verb} behind {len(columns):,} of the variables."
    elif links := [edge for edge in edges if edge.reading == "dependent errors"]:
        more = f", and {counted(len(links) - 1, 'more pair')}" * (len(links) > 1)
        yield f"Something outside the table moves both {links[0].source} and {links[0].target}{more}."


def _doubts(record: Record) -> Iterator[str]:
    edges = own_edges(record)
    if doubts := [edge for edge in edges if edge.reading == "undecided"]:
        first = max(doubts, key=lambda edge: edge.evidence or 0)
        pair = f"{first.source} and {first.target}" if first.source != first.target else f"{first.source} and its past"
        others = f", and so are {len(doubts) - 1:,} more" if doubts[2:] else ", and so is one more" * (len(doubts) > 1)
        yield f"The edge between {pair} is undecided{others}."
    elif doubted := _doubted_causes(record):
        yield f"What {_joined(doubted)} {'do' if doubted[1:] else 'does'} is undecided."
    elif edges:
        yield "No edge is undecided."
    if experiment := next_experiment(record):
        several = f"up to {experiment.settles:,} edges"
        settled = "it" if len(doubts) == 1 else "one of them" if experiment.settles == 1 else several
        yield f"An experiment that sets {experiment.column} could settle {settled}."
    if record.check and (misfits := len(record.check.failures)):
        yield f"Take care: the model does not fit {counted(misfits, 'variable')}."


def _doubted_causes(record: Record) -> list[str]:
    """The hidden causes with an undecided arrow to one of their columns."""
    return [c.name for c in record.hidden if any(edge.target in c.columns and not edge.decided for edge in c.edges)]


def _effect(edge: Edge, record: Record) -> str:
    """As in "smoker = yes raises the chance of ill = yes (+0.31)"."""
    source, target, verb = edge.source, edge.target, "acts on"
    if edge.size is not None and edge.monotone:
        fit, curves = record.fit_of(edge.target), record.curves_of(edge)
        verb = "raises" if edge.size > 0 else "lowers"
        source += f" = {curves[0].levels[1]}" if curves and len(curves[0].levels) == 2 else ""
        target = f"the chance of {target} = {fit.level}" if fit and fit.level is not None else target
    delay = f" after {counted(edge.lag, 'step')}" * bool(edge.lag)
    return f"{source} {verb} {target}{delay}" + f" ({legend.size(edge)})" * (edge.size is not None)


def _joined(items: Sequence[str]) -> str:
    return ", and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
