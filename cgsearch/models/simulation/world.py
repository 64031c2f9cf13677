"""The structural equations of a graph, and their solution."""

from copy import deepcopy

import numpy as np
import pandas as pd
from numpy.random import Generator

from cgsearch.graphs.structure import Structure
from cgsearch.models.simulation.mechanisms import MECHANISMS, gp, signed_weights
from cgsearch.models.simulation.noise import MARGINALS, MIXED, dependent_normals, hidden_input, noise_scale
from cgsearch.models.simulation.recording import share_of
from cgsearch.models.simulation.settings import Simulation
from cgsearch.support.arrays import Array, standardise

LABELS = "abcd"
ROUNDS = 40  # for feedback to settle


class World:
    """The errors and hidden causes of all cases, and the values that follow from them."""

    def __init__(self, model: Simulation, graph: Structure, confounded: list[list[int]], rng: Generator) -> None:
        self.model, self.graph, rows = model, graph, model.cases
        self.traits = round(model.traits * graph.size)  # the first nodes, so that their parents are traits too
        group = np.arange(rows) // model.group_size
        self.first = group * model.group_size  # the row whose traits hold for the group

        self.hidden = dict[int, Array]()
        for nodes in confounded:
            cause = rng.normal(size=rows)[self.first if min(nodes) < self.traits else slice(None)]
            self.hidden |= {node: hidden_input(cause, model.hidden_kind, rng) for node in nodes}
        self.categorical, self.plain = (
            share_of(graph.size, s, rng) for s in (model.categorical, model.linear_gaussian)
        )

        groups = group[-1] + 1 if model.group_size > 1 else 0
        self.normals, effects = np.hsplit(dependent_normals(graph, rows + groups, model.link_strength, rng), [rows])
        if groups:
            self.normals = (self.normals + effects[:, group]) / np.sqrt(2)
            self.normals[: self.traits] = effects[: self.traits, group]

        self.regime = np.arange(rows) * (model.regimes + 1) // rows
        self.targets = rng.permutation(graph.size)[: model.regimes].tolist() if model.regimes else []
        """Of the regimes 1, 2, ..."""

    def settle(self, rng: Generator) -> list[Array | pd.Categorical]:
        """With feedback, the same equations are applied round after round, by half steps, towards an equilibrium."""
        values = np.zeros_like(self.normals)
        for _ in range(ROUNDS if self.model.feedback else 0):
            before = values.copy()
            self._update(values, deepcopy(rng))
            values = (values + before) / 2
        return self._update(values, rng)

    def _update(self, values: Array, rng: Generator) -> list[Array | pd.Categorical]:
        """Compute each node's values from its parents', in place. Returns the columns as a table shows them."""
        columns = list[Array | pd.Categorical]()
        for node, normal in enumerate(self.normals):
            hidden = [self.hidden[node]] if node in self.hidden else []
            inputs = np.column_stack([np.empty((len(normal), 0)), *values[list(self.graph.parents[node])], *hidden])
            mechanism, noise = ("linear", "gaussian") if node in self.plain else draw_kinds(self.model, rng)
            rows = self.first if node < self.traits else slice(None)
            treated = self.regime == self.targets.index(node) + 1 if node in self.targets else None
            if node in self.categorical:
                codes = _categories(inputs, normal, mechanism, rng)[rows]
                if treated is not None:  # a shift moves only some of the rows
                    moved = treated & (rng.random(len(codes)) < (1 if self.model.intervention == "set" else 0.5))
                    codes[moved] = rng.integers(codes.max() + 1)
                values[node] = standardise(rng.normal(size=len(LABELS))[codes])  # what each label does to the children
                columns.append(pd.Categorical.from_codes(codes, list(LABELS)).remove_unused_categories())
            else:
                values[node] = standardise((_signal(inputs, mechanism, rng) + _error(inputs, normal, noise, rng))[rows])
                if treated is not None:
                    rest = rng.normal(0, 0.5, len(normal)) if self.model.intervention == "set" else values[node]
                    values[node, treated] = rest[treated] + 2 * signed_weights(1, rng)
                columns.append(values[node])
        return columns


def draw_kinds(model: Simulation, rng: Generator) -> tuple[str, str]:
    mechanism = str(rng.choice(list(MECHANISMS))) if model.mechanism == "mixed" else model.mechanism
    return mechanism, str(rng.choice(MIXED)) if model.noise == "mixed" else model.noise


def _signal(inputs: Array, mechanism: str, rng: Generator) -> Array:
    return standardise(MECHANISMS[mechanism](inputs, rng)) if inputs.size else np.zeros(len(inputs))


def _error(inputs: Array, normal: Array, noise: str, rng: Generator) -> Array:
    error = standardise(MARGINALS[noise](normal))
    if noise == "heteroscedastic" and inputs.size:
        error = standardise(error * np.exp(0.5 * standardise(gp(inputs, rng))))
    return noise_scale(rng) * error


def _categories(inputs: Array, normal: Array, mechanism: str, rng: Generator) -> Array:
    """Multinomial probit: the label of highest utility. The first label's error is the one that links act on."""
    count = rng.integers(2, len(LABELS) + 1)
    errors = np.vstack([normal, rng.normal(size=(count - 1, len(normal)))])
    signals = np.array([_signal(inputs, mechanism, rng) for _ in range(count - 1)])
    # The last label is the reference. With a signal of its own, it could cancel that of another.
    return (np.vstack([signals, np.zeros(len(normal))]) + noise_scale(rng) * errors).argmax(axis=0)
