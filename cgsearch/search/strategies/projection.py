"""The way back from a wider space."""

from cgsearch.graphs.domain import Domain
from cgsearch.graphs.structure import Move, Structure
from cgsearch.search.engine import Engine


def project(engine: Engine, domain: Domain, graph: Structure) -> Structure:
    """A member of the domain close to `graph`, in any space.

    The edges are put back one at a time, those that would cost most to change first. One that no longer fits takes
    the best marks that do.
    """
    if domain.contains(graph):
        return graph
    options = {
        (a, b): [Move(a, b, marks) for marks in domain.space.marks if marks != graph.marks(a, b)]
        for a, b in graph.pairs
    }
    moves = [move for changes in options.values() for move in changes]
    gain = dict(zip(moves, engine.gains([(graph, [move]) for move in moves]), strict=True))
    member = domain.start()
    for a, b in sorted(options, key=lambda pair: max(map(gain.__getitem__, options[pair]))):
        choices = [Move(a, b, graph.marks(a, b)), *sorted(options[a, b], key=gain.__getitem__, reverse=True)]
        member = member.apply(*[move for move in choices if domain.admits(member, move)][:1])
    return member
