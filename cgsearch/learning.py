"""The calls that most users need."""

from math import fsum, inf
from time import monotonic
from typing import Any

from cgsearch.execution import ray_session
from cgsearch.execution.base import Worker
from cgsearch.graphs.named import Graph
from cgsearch.inference.fitting import fit_model, for_mechanisms
from cgsearch.models.causal_model import CausalModel
from cgsearch.pipeline.given import pose_graph
from cgsearch.pipeline.planning import plan_search
from cgsearch.pipeline.searching import search
from cgsearch.result import Result
from cgsearch.settings import Settings
from cgsearch.support.threads import one_thread


def learn(
    data: Any,
    space: Any = None,
    strategy: Any = None,
    score: Any = None,
    regressor: Any = None,
    knowledge: Any = None,
    seed: int = 0,
    **options: Any,
) -> Result:
    """Learn a causal graph from a DataFrame, a 2-D array or the path of a file.

    Each part is a name, a mapping of name and settings, or an object. Without a `preset`, the defaults are "cg",
    "hill-climb", "evidence" and "sparse-gp". `knowledge` is a file or a mapping. `Settings` has the other options,
    such as `preset`, `columns` and `bootstrap`. Raises `UserError` for a mistake in the data or the options.
    """
    settings = Settings.of(
        space=space, strategy=strategy, score=score, regressor=regressor, knowledge=knowledge, seed=seed, **options
    )
    deadline = monotonic() + (settings.time_limit or inf)
    with one_thread():
        plan = plan_search(data, settings, deadline)
        with ray_session(settings.ray, settings.workers):
            return search(plan, settings, deadline)


def evaluate(data: Any, graph: Graph | str, **options: Any) -> float:
    """The score of one graph, computed afresh. Higher is better.

    A column that the graph does not name counts as a node without edges. The options are those of `learn`; those
    that steer a search, the space and knowledge among them, have no effect.
    """
    with one_thread():
        _, problem, structure = pose_graph(data, graph, Settings.of(**options))
        terms = list(problem.score.terms(structure, range(structure.size)))
        return fsum(Worker(problem).run("value", problem.table.rows, terms))


def fit(data: Any, graph: Graph | str, **options: Any) -> CausalModel:
    """The model of a graph of your own, fitted to the data. The arguments are as for `evaluate`."""
    with one_thread():
        prepared, problem, structure = pose_graph(data, graph, Settings.of(**options))
        return fit_model(for_mechanisms(Worker(problem).workspace(problem.table.rows)), structure, prepared)
