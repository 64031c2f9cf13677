"""`cgsearch.effect`: from a table and a question to an answer in the table's own terms."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import inf
from time import monotonic
from typing import Any

import numpy as np

from cgsearch.errors import UserError, unknown
from cgsearch.execution import ray_session
from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import FORWARD, LINK, Move, reach
from cgsearch.inference.effects.question import Question, values_to_compare
from cgsearch.inference.effects.routes import known_earlier, known_later
from cgsearch.inference.effects.weighing import Graphs, analyse_graphs, probable_graphs
from cgsearch.inference.fitting import variables_of
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import Workspace
from cgsearch.pipeline.answering import AMONG, answer
from cgsearch.pipeline.given import pose_graph
from cgsearch.pipeline.hidden import hidden_causes
from cgsearch.pipeline.planning import Plan, plan_search
from cgsearch.pipeline.searching import open_engine
from cgsearch.reports.answers import Effect
from cgsearch.search.stopping import run_strategy
from cgsearch.settings import Settings
from cgsearch.support.threads import one_thread
from cgsearch.tables import Prepared


def effect(
    data: Any,
    treatment: str,
    outcome: str,
    values: Sequence[Any] | None = None,
    among: str = "all",
    graph: Graph | str | None = None,
    **options: Any,
) -> Effect:
    """How much the outcome changes when the treatment is set to the second of two values rather than the first.

    The values are by default a yes/no column's two, or a number's quartiles. `among` is "all" or "treated". Without a
    `graph`, one is learnt, and the options of `learn` apply. Raises `UserError` for a mistake in any of these.
    """
    settings = Settings.of(**options)
    deadline = monotonic() + (settings.time_limit or inf)
    with one_thread():
        if graph is None:
            plan = plan_search(data, settings, deadline)
            prepared, problem = plan.prepared, plan.problem
        else:
            prepared, problem, own = pose_graph(data, graph, settings)
        question = _question(prepared, str(treatment), str(outcome), values, among)
        t, y = question.treatment, question.outcome
        if graph is None:
            graphs, later = _learn(plan, settings, deadline, t, y), known_later(plan.domain, t)
        else:
            graphs, later = [(0.0, own)], []
        if not (graphs := [each for each in graphs if y not in reach([t], each[1].parents)]):
            raise UserError(f"By the graph or the knowledge, {outcome!r} comes before {treatment!r}. Swap the two?")
        work = Workspace(problem.table, SparseGp(), settings.seed)
        return answer(prepared, question, analyse_graphs(work, question, graphs, later))


def _question(prepared: Prepared, treatment: str, outcome: str, values: Sequence[Any] | None, among: str) -> Question:
    table, kinds = prepared.table, prepared.kinds | prepared.left_out
    for name in treatment, outcome:
        if name not in kinds:
            raise unknown("column", name, kinds)
        if name not in table.names or name in prepared.left_out:
            raise UserError(f"The column {name!r} was left out ({kinds[name]}), so no effect can be told.")
    t, y = table.names.index(treatment), table.names.index(outcome)
    if among not in AMONG:
        raise unknown("choice of rows", str(among), AMONG)
    if t == y:
        raise UserError("The treatment and the outcome must be different columns.")
    if len(table.levels[y]) > 2:
        raise UserError(f"The outcome must be a number or a yes/no, and {outcome!r} has more than two categories.")
    if among == "treated" and not table.levels[t]:
        raise UserError(f"The treatment {treatment!r} is a number, so no rows are 'the treated'.")
    if values is not None and np.shape(values) != (2,):
        raise UserError(f"Give two values of the treatment, from and to, not {values!r}.")
    given = None if values is None else variables_of(prepared)[t].encode(list(values))
    regime = table.regime.node if table.regime else None
    return Question(t, y, values_to_compare(table, t, given), among_treated=among == "treated", regime=regime)


def _learn(plan: Plan, settings: Settings, deadline: float, treatment: int, outcome: int) -> Graphs:
    """No arrow leads back from the outcome. If a longer path does, search again with the arrow asked about."""
    domain, graphs = plan.domain, Graphs()
    if treatment in known_later(domain, outcome):
        return graphs
    earlier = known_earlier(domain, treatment, outcome)  # how these are joined among themselves changes nothing
    forbidden = [([outcome], [treatment], FORWARD), (earlier, earlier, FORWARD | LINK)]
    for required in [], [Move(treatment, outcome, FORWARD)]:
        rules = domain.rules.narrowed(domain.size, forbidden, required)
        if not (asked := replace(domain, rules=rules)).contains(asked.start()):
            break
        folder = settings.checkpoint and settings.checkpoint / f"effect-{treatment}-{outcome}-{len(required)}"
        plan = replace(plan, domain=asked)
        search = open_engine(plan, settings.model_copy(update={"checkpoint": folder}), deadline)
        with ray_session(settings.ray, settings.workers), search as (engine, worker):
            if not (run_strategy(plan.strategy, engine) and plan.filled):
                raise UserError("The search was stopped before it had a graph. Allow more time, or give a graph.")
            graphs = probable_graphs(engine, treatment, outcome, bows=settings.space is None)
            causes = hidden_causes(plan, engine, worker)
        links = [Move(a, b, LINK) for cause in causes for a, b in combinations(cause.nodes, 2)]
        graphs = [(against, graph.apply(*links)) for against, graph in graphs]
        if outcome not in reach([treatment], graphs[0][1].parents):
            break
    return graphs
