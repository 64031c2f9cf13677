"""The structural equations of a graph, and their solution."""

from copy import deepcopy
from typing import cast

import numpy as np
import pandas as pd
from numpy.random import Generator

from cgsearch.graphs.structure import Structure
from cgsearch.models.equations import Equations, Setting
from cgsearch.models.mechanisms import Mechanism
from cgsearch.models.simulation.mechanisms import MECHANISMS, Scale, Scaler, gp, signed_weights
from cgsearch.models.simulation.noise import MARGINALS, MIXED, dependent_normals, hidden_input, noise_scale
from cgsearch.models.simulation.recording import share_of
from cgsearch.models.simulation.settings import Simulation
from cgsearch.support.arrays import Array

LABELS = "abcd"
ROUNDS = 40  # for feedback to settle


class World:
    """The errors and hidden causes of all cases, and the values that follow from them."""

    def __init__(self, model: Simulation, graph: Structure, confounded: list[list[int]], rng: Generator) -> None:
        self.model, self.graph, rows = model, graph, model.cases
        self._all = range(graph.size)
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
        """The columns as a table shows them.

        With feedback, the same equations are applied round after round, by half steps, towards an equilibrium.
        """
        values = np.zeros(self.normals.shape[::-1])
        for _ in range(ROUNDS if self.model.feedback else 0):
            again = deepcopy(rng)
            values = (self._run([Node(self, node, again) for node in self._all], values) + values) / 2
        self.nodes = [Node(self, node, rng) for node in self._all]
        self.values = self._run(self.nodes, values)
        return [node.column for node in self.nodes]

    def had(self, node: int, case: int) -> Array:
        """Cases by nodes: what all cases would have been, had this node had the value that it has in one of them."""
        return self._run(self.nodes, self.values, {node: self.values[case, node]})

    def _run(self, nodes: list["Node"], values: Array, do: Setting | None = None) -> Array:
        """Each node waits for the one before it. That order is causal but for feedback, and fixes the random draws."""
        turns = tuple((node - 1,) if node else () for node in self._all)
        equations = Equations(turns, cast(tuple[Mechanism, ...], tuple(nodes)), ())
        return equations.propagate(values, self.normals, do or {}, set(self._all))


class Node:
    """A mechanism that is drawn and scaled when it first runs, and stays the same afterwards."""

    def __init__(self, world: World, number: int, rng: Generator) -> None:
        self.world, self.number, self.rng = world, number, rng
        self.scalings = list[tuple[Array, Array]]()
        self.column: Array | pd.Categorical

    def value(self, rows: Array, noise: Array) -> Array:
        if self.scalings:
            return self._compute(rows, noise, deepcopy(self.rng), Scaler(self.scalings))[0]
        rng, self.rng = self.rng, deepcopy(self.rng)
        values, self.column = self._compute(rows, noise, rng, Scaler(self.scalings))
        return values

    def _compute(
        self, values: Array, normal: Array, rng: Generator, scale: Scale
    ) -> tuple[Array, Array | pd.Categorical]:
        world, node, model = self.world, self.number, self.world.model
        hidden = [world.hidden[node]] if node in world.hidden else []
        inputs = np.column_stack([np.empty((len(normal), 0)), *values.T[list(world.graph.parents[node])], *hidden])
        mechanism, noise = ("linear", "gaussian") if node in world.plain else draw_kinds(model, rng)
        rows = world.first if node < world.traits else slice(None)
        treated = world.regime == world.targets.index(node) + 1 if node in world.targets else None
        if node in world.categorical:
            codes = _categories(inputs, normal, mechanism, rng, scale)[rows]
            if treated is not None:  # a shift moves only some of the rows
                moved = treated & (rng.random(len(codes)) < (1 if model.intervention == "set" else 0.5))
                codes[moved] = rng.integers(codes.max() + 1)
            effects = scale(rng.normal(size=len(LABELS))[codes])  # what each label does to the children
            return effects, pd.Categorical.from_codes(codes, list(LABELS)).remove_unused_categories()
        column = scale((_signal(inputs, mechanism, rng, scale) + _error(inputs, normal, noise, rng, scale))[rows])
        if treated is not None:
            rest = rng.normal(0, 0.5, len(normal)) if model.intervention == "set" else column
            column[treated] = rest[treated] + 2 * signed_weights(1, rng)
        return column, column


def draw_kinds(model: Simulation, rng: Generator) -> tuple[str, str]:
    mechanism = str(rng.choice(list(MECHANISMS))) if model.mechanism == "mixed" else model.mechanism
    return mechanism, str(rng.choice(MIXED)) if model.noise == "mixed" else model.noise


def _signal(inputs: Array, mechanism: str, rng: Generator, scale: Scale) -> Array:
    return scale(MECHANISMS[mechanism](inputs, rng, scale)) if inputs.size else np.zeros(len(inputs))


def _error(inputs: Array, normal: Array, noise: str, rng: Generator, scale: Scale) -> Array:
    error = scale(MARGINALS[noise](normal))
    if noise == "heteroscedastic" and inputs.size:
        error = scale(error * np.exp(0.5 * scale(gp(inputs, rng))))
    return noise_scale(rng) * error


def _categories(inputs: Array, normal: Array, mechanism: str, rng: Generator, scale: Scale) -> Array:
    """Multinomial probit: the label of highest utility. The first label's error is the one that links act on."""
    count = rng.integers(2, len(LABELS) + 1)
    errors = np.vstack([normal, rng.normal(size=(count - 1, len(normal)))])
    signals = np.array([_signal(inputs, mechanism, rng, scale) for _ in range(count - 1)])
    # The last label is the reference. With a signal of its own, it could cancel that of another.
    return (np.vstack([signals, np.zeros(len(normal))]) + noise_scale(rng) * errors).argmax(axis=0)
