"""Draws a table from a random graph."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import Structure
from cgsearch.models.simulation.graphs import confounded_pairs, random_graph
from cgsearch.models.simulation.mechanisms import MECHANISMS, gp
from cgsearch.models.simulation.noise import MARGINALS, MIXED, dependent_normals
from cgsearch.models.simulation.settings import Simulation
from cgsearch.support.arrays import Array, standardise

NOISE_SCALES = 0.4, 0.8  # beside a signal of unit variance, so parents explain 61% to 86% of a node's variance
LABELS = "abcd"


class Simulated(NamedTuple):
    data: pd.DataFrame
    truth: Graph


def draw(model: Simulation, seed: int) -> Simulated:
    rng = np.random.default_rng(seed)
    graph = random_graph(model, rng)
    confounded = confounded_pairs(graph, model.hidden, rng)
    hidden = {node: cause for pair in confounded for cause in [rng.normal(size=model.rows)] for node in pair}
    categorical, linear_gaussian = (_share(graph.size, s, rng) for s in (model.categorical, model.linear_gaussian))

    values, columns = list[Array](), list[Array | pd.Categorical]()
    for node, normal in enumerate(dependent_normals(graph, model.rows, rng)):
        causes = [values[parent] for parent in graph.parents[node]] + ([hidden[node]] if node in hidden else [])
        inputs = np.column_stack([np.empty((model.rows, 0)), *causes])
        mechanism, noise = ("linear", "gaussian") if node in linear_gaussian else _kinds(model, rng)
        if node in categorical:
            codes = _categories(inputs, normal, mechanism, rng)
            values.append(standardise(rng.normal(size=len(LABELS))[codes]))  # what each label does to the children
            columns.append(pd.Categorical.from_codes(codes, list(LABELS)).remove_unused_categories())
        else:
            values.append(standardise(_signal(inputs, mechanism, rng) + _error(inputs, normal, noise, rng)))
            columns.append(values[-1])

    names = [f"x{number:0{len(str(graph.size))}}" for number in range(1, graph.size + 1)]
    place = rng.permutation(graph.size)
    arrows, links = ([(place[a], place[b]) for a, b in pairs] for pairs in (graph.arrows, graph.links + confounded))
    data = pd.DataFrame({name: columns[node] for name, node in zip(names, place.argsort(), strict=True)})
    return Simulated(data, Graph.from_structure(Structure.of(graph.size, arrows, links), names))


def _share(size: int, share: float, rng: Generator) -> set[int]:
    return set(rng.permutation(size)[: round(share * size)].tolist())


def _kinds(model: Simulation, rng: Generator) -> tuple[str, str]:
    mechanism = str(rng.choice(list(MECHANISMS))) if model.mechanism == "mixed" else model.mechanism
    return mechanism, str(rng.choice(MIXED)) if model.noise == "mixed" else model.noise


def _signal(inputs: Array, mechanism: str, rng: Generator) -> Array:
    return standardise(MECHANISMS[mechanism](inputs, rng)) if inputs.size else np.zeros(len(inputs))


def _error(inputs: Array, normal: Array, noise: str, rng: Generator) -> Array:
    error = standardise(MARGINALS[noise](normal))
    if noise == "heteroscedastic" and inputs.size:
        error = standardise(error * np.exp(0.5 * standardise(gp(inputs, rng))))
    return rng.uniform(*NOISE_SCALES) * error


def _categories(inputs: Array, normal: Array, mechanism: str, rng: Generator) -> Array:
    """Multinomial probit: the label of highest utility. The first label's error is the one that links act on."""
    count = rng.integers(2, len(LABELS) + 1)
    errors = np.vstack([normal, rng.normal(size=(count - 1, len(normal)))])
    signals = np.array([_signal(inputs, mechanism, rng) for _ in range(count - 1)])
    # The last label is the reference. With a signal of its own, it could cancel that of another.
    return (np.vstack([signals, np.zeros(len(normal))]) + rng.uniform(*NOISE_SCALES) * errors).argmax(axis=0)
