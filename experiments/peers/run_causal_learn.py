"""PC and GES, from the package causal-learn, with their defaults, and its MVPC for tables with blanks."""

import numpy as np
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges
from harness import serve


def edges(graph):
    """graph.graph[i, j] is the mark at i on its edge with j: -1 for a tail, 1 for a head."""
    marks = graph.graph
    return np.argwhere((marks == -1) & (marks.T == 1)), np.argwhere((marks != 0) & (marks == marks.T))


serve(
    pc=lambda values, seed: edges(pc(values, show_progress=False).G),
    mvpc=lambda values, seed: edges(pc(values, 0.01, "mv_fisherz", mvpc=True, show_progress=False).G),
    ges=lambda values, seed: edges(ges(values)["G"]),
)
