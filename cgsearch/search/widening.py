"""A hidden cause that has won joins the search as one more column."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, islice
from math import inf
from typing import NamedTuple

from cgsearch.execution.base import Problem
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.rules import Block
from cgsearch.graphs.structure import FORWARD, LINK, Move, Structure
from cgsearch.models.latent.fitting import fit_latent
from cgsearch.models.workspace import Workspace
from cgsearch.search.proposals import Proposal
from cgsearch.support.arrays import Array, merge_near_ties


class HiddenCause(NamedTuple):
    node: int
    proposal: Proposal
    draws: Array | None = None
    """One for each row, from its posterior. None if its column holds such draws already."""


class Widened(NamedTuple):
    problem: Problem
    domain: Domain
    hidden: list[HiddenCause]
    start: Structure | None = None
    """A good graph to climb from, if one is known."""


def fresh_names(number: int, taken: Collection[str]) -> list[str]:
    return list(islice((name for place in count(1) if (name := f"hidden {place}") not in taken), number))


def widen(
    problem: Problem,
    domain: Domain,
    work: Workspace,
    winners: Sequence[Proposal],
    earlier: Sequence[HiddenCause],
    taken: Sequence[str],
) -> Widened:
    """Each new column holds the cause's expected value, given its own columns.

    That is all that they say of it, so no other edge is needed to pass it on. Given it, though, they depend on each
    other by construction, so no edge among them is allowed.
    """
    table, rules = problem.table, domain.rules
    size = table.size + len(winners)
    causes, columns = [*earlier], []
    forbidden, required = list[Block](), list[Move]()
    for node, proposal in enumerate(winners, table.size):
        latent = fit_latent(work, proposal.families, -inf)
        assert latent  # nothing was needed of it
        causes.append(HiddenCause(node, proposal, latent.draws()))
        columns.append(merge_near_ties(latent.means))
        own = proposal.nodes
        others = [other for other in range(table.size) if other not in own]
        required += [Move(node, member, FORWARD) for member in own]
        # What knowledge forbids at its columns, it forbids at the cause.
        no_parents = [other for other in others if not all(rules.allow(other, member, FORWARD) for member in own)]
        no_children = [other for other in others if not all(rules.allow(other, member, LINK) for member in own)]
        seen = [other for other in others if other not in [cause.node for cause in earlier]]
        forbidden += [
            (own, own, FORWARD | LINK),
            ([node], seen, LINK),
            (no_parents, [node], FORWARD),
            ([node], no_children, FORWARD),
        ]
    members = [node for cause in causes for node in cause.proposal.nodes]
    forbidden.append((members, [cause.node for cause in causes], FORWARD))
    table = table.with_columns(dict(zip(fresh_names(len(columns), {*taken, *table.names}), columns, strict=True)))
    domain = Domain(domain.space, size, rules.narrowed(size, forbidden, required))
    return Widened(replace(problem, table=table), domain, causes)
