"""Ways of joining a pair that cannot be ruled out, for reasons that the score does not see."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cgsearch.execution.base import Problem
from cgsearch.graphs.structure import BACKWARD, LINK, NO_EDGE, Move, Structure
from cgsearch.inference.edges.ways import Way
from cgsearch.search.proposals import Proposal
from cgsearch.search.seen import resting_on_fills
from cgsearch.tables import Prepared
from cgsearch.wording import listed


def doubts(
    problem: Problem, prepared: Prepared, graph: Structure, proposals: Sequence[Proposal]
) -> Iterator[tuple[Move, Way]]:
    """`proposals` are the hidden causes that came close."""
    names = problem.table.names
    for a, b, _ in graph.edges:
        ends = {names[a], names[b]}
        if any(ends <= set(group) for group in prepared.determined):
            yield Move(a, b, BACKWARD), Way(0.0, "an exact relation fits every way round")
        for name in sorted(ends.intersection(prepared.doubts)):
            yield from ((Move(a, b, marks), Way(0.0, prepared.doubts[name])) for marks in (BACKWARD, NO_EDGE))
    for removal in resting_on_fills(problem.table, graph, problem.cache_bytes):
        yield removal, Way(0.0, "it shows only where cells were filled")
    for proposal in proposals:
        columns = listed([names[node] for node in proposal.nodes])
        way = Way(-proposal.log_odds, f"a hidden cause of {columns} fits nearly as well")
        pairs = (pair for pair in combinations(proposal.nodes, 2) if pair not in proposal.spared)
        yield from ((Move(*pair, LINK), way) for pair in pairs if graph.marks(*pair) != LINK)
