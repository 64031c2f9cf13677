"""Draws a series: arrows with lags, each column's own past, and perhaps trends and seasons."""

import numpy as np
from numpy.random import Generator

from cgsearch.graphs.structure import Structure
from cgsearch.models.simulation.mechanisms import MECHANISMS, signed_weights
from cgsearch.models.simulation.noise import MARGINALS, dependent_normals
from cgsearch.models.simulation.settings import Simulation
from cgsearch.models.simulation.world import draw_kinds
from cgsearch.support.arrays import Array, standardise

WARM_UP = 100
MEMORY = 0.2, 0.8  # the range of a column's weight on its last value
DRIVER_MEMORY = 0.9
STRENGTH = 0.6  # of a cause, in standard deviations of the errors


def run_series(model: Simulation, graph: Structure, rng: Generator) -> tuple[list[Array], dict[tuple[int, int], int]]:
    """The columns, and each arrow's lag. Nodes are in causal order, so each is drawn for all steps at once."""
    from scipy.signal import lfilter

    steps = model.cases + WARM_UP
    lags = {arrow: int(rng.integers(model.lags + 1)) for arrow in graph.arrows}
    normals, time = dependent_normals(graph, steps, model.link_strength, rng), np.arange(steps)
    drivers = standardise(lfilter([1], [1, -DRIVER_MEMORY], rng.normal(size=(steps, model.drivers)), axis=0))
    columns = list[Array]()
    for node, normal in enumerate(normals):
        mechanism, noise = draw_kinds(model, rng)
        push = standardise(MARGINALS[noise](normal))
        push = push + drivers @ rng.normal(scale=STRENGTH, size=model.drivers)
        for parent in graph.parents[node]:
            cause = np.roll(columns[parent], lags[parent, node])
            push = push + STRENGTH * signed_weights(1, rng)[0] * standardise(MECHANISMS[mechanism](cause[:, None], rng))
        push += model.trend * rng.choice([-1, 1]) * standardise((time / steps) ** rng.uniform(0.5, 2))
        push += model.season * np.sqrt(2) * np.sin(2 * np.pi * (time / model.period + rng.uniform()))
        memory = 1.0 if rng.uniform() < model.walks else rng.uniform(*MEMORY)
        columns.append(standardise(lfilter([1], [1, -memory], push)))
    return [column[WARM_UP:] for column in columns], lags
