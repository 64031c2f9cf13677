"""From data and settings to a search that is ready to run. Every refusal comes here, before any costly work."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from cgsearch.errors import UserError
from cgsearch.execution.base import Problem
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.knowledge import load_knowledge
from cgsearch.graphs.structure import FORWARD, LINK, Structure
from cgsearch.models.workspace import Cache, Workspace
from cgsearch.pipeline.past import through_time
from cgsearch.search.filling import fill_blanks
from cgsearch.search.strategies.base import Strategy
from cgsearch.search.widening import HiddenCause
from cgsearch.settings import Settings
from cgsearch.tables import Prepared, prepare
from cgsearch.tables.table import Table
from cgsearch.wording import printable

log = logging.getLogger(__name__)

FILLING_SHARE = 0.75  # of a time limit, so that some graph is always found


@dataclass(frozen=True)
class Plan:
    prepared: Prepared
    problem: Problem
    domain: Domain
    strategy: Strategy
    record: dict[str, Any]
    """The settings as JSON data, with the knowledge written out."""
    filled: bool
    """Whether there was time to fill the blanks. If not, the search cannot finish, and its answers are not kept."""
    name: str = ""
    """That of the data's file."""
    hidden: tuple[HiddenCause, ...] = ()
    """Those that have won so far, and are now columns of the problem."""
    start: Structure | None = None


def plan_search(data: Any, settings: Settings, deadline: float = inf) -> Plan:
    parts = settings.parts()
    knowledge = load_knowledge(settings.knowledge)
    prepared = prepare(data, **settings.table_options())
    size, rules = prepared.table.size, knowledge.rules(prepared, parts.space)
    if prepared.table.timed:
        rules = through_time(rules, prepared.table)
    if prepared.table.inputs:
        rules = rules.narrowed(size, [(range(size), prepared.table.inputs, FORWARD | LINK)])
    if regime := prepared.table.regime:
        rules = rules.narrowed(size, [([regime.node], range(size), FORWARD)])
    domain = Domain(parts.space, size, rules)
    parts.strategy.check(domain)
    problem, filled = _pose(prepared.table, settings, deadline, settings.checkpoint)
    prepared = announce(prepared, problem, knowledge.notices(prepared))
    record = settings.record() | {"knowledge": knowledge.record()}
    name = printable(Path(data).name) if isinstance(data, str | Path) else ""
    return Plan(prepared, problem, domain, parts.strategy, record, filled, name)


def pose(table: Table, settings: Settings) -> Problem:
    """The rows that the score will use, with their blanks filled and the regressor made ready for them."""
    return _pose(table, settings)[0]


def _pose(
    table: Table, settings: Settings, deadline: float = inf, checkpoint: Path | None = None
) -> tuple[Problem, bool]:
    _, _, score, regressor = settings.parts()
    if table.regime and not score.knows_regimes:
        raise UserError("This score would pool the regimes. Use the score 'evidence', or the rows of one regime.")
    score.check(table)
    table = table.take(slice(score.rows_used(table)))
    budget = int(settings.cache_mb * 2**20)
    deadline = FILLING_SHARE * deadline + (1 - FILLING_SHARE) * monotonic()
    table, filled = fill_blanks(table, settings.seed, budget, settings.local_workers, deadline, checkpoint)
    regressor = regressor.prepare(Workspace(table, regressor, settings.seed, Cache(budget)))
    return Problem(table, score, regressor, settings.seed, budget), filled


def announce(prepared: Prepared, problem: Problem, more: Iterable[str] = ()) -> Prepared:
    """Complete the notices of what was done to the table, and log them as warnings."""
    notices = [*prepared.notices, *more]
    if problem.table.rows < prepared.table.rows:
        notices.append(f"The score uses a random sample of {problem.table.rows:,} of the {prepared.table.rows:,} rows.")
    if problem.table.groupings and not problem.score.knows_groups:
        notices.append("This score takes the rows as independent all the same. The score 'evidence' does not.")
    for notice in notices:
        log.warning(printable(notice))
    return replace(prepared, notices=notices)
