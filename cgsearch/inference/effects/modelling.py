"""Estimates from a graph's jointly fitted model, for where no adjustment serves."""

import numpy as np

from cgsearch.graphs.structure import Structure
from cgsearch.inference.effects.adjusting import widening
from cgsearch.inference.effects.question import Estimate, Question
from cgsearch.models.equations import Equations
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

HALVINGS = 12
DRAWS = 4000


def simulate_effect(work: Workspace, question: Question, graph: Structure) -> Estimate:
    """Fits to two halves of the rows differ by twice the standard error of the fit to all."""
    table, rng = work.table, np.random.default_rng(work.seed)

    def effects(rows: Array) -> Array:
        equations = Equations.fit(Workspace(table.take(rows), work.regressor, work.seed), graph)
        settings = [{}, *({question.treatment: value} for value in question.values)]
        natural, *worlds = (equations.sample(DRAWS, np.random.default_rng(work.seed), do) for do in settings)
        means = np.array([world[:, question.outcome] for world in worlds]) @ question.target(natural)
        return means - means[0]

    halves = (rng.permutation(table.rows) % 2 == 0 for _ in range(HALVINGS))
    gaps = np.array([effects(half) - effects(~half) for half in halves]) / 2
    errors = np.sqrt(np.square(gaps).mean(axis=0) / table.share_seen(question.treatment, question.outcome))
    return Estimate(effects(np.arange(table.rows)), errors * widening(HALVINGS))
