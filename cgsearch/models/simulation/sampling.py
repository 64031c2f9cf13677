"""Draws a table from a random graph."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import Structure
from cgsearch.models.simulation.graphs import back_arrows, confounded_sets, random_graph
from cgsearch.models.simulation.recording import record
from cgsearch.models.simulation.series import run_series
from cgsearch.models.simulation.settings import CONTROL, GROUP, REGIME, TIME, Simulation
from cgsearch.models.simulation.world import World


class Simulated(NamedTuple):
    data: pd.DataFrame
    truth: Graph


def draw(model: Simulation, seed: int) -> Simulated:
    return draw_world(model, seed)[0]


def draw_world(model: Simulation, seed: int) -> tuple[Simulated, World | None, list[str]]:
    """Also the world behind the table, unless that is a series, and the name of each of its nodes."""
    rng, world = np.random.default_rng(seed), None
    graph = random_graph(model, rng)
    confounded = confounded_sets(graph, model.hidden, model.hidden_reach, rng)
    graph = Structure.of(graph.size, graph.arrows + back_arrows(graph, model.feedback, rng), graph.links)
    if model.lags:
        columns, lags = run_series(model, graph, rng)
    else:
        columns = (world := World(model, graph, confounded, rng)).settle(rng)

    names = [f"x{number:0{len(str(graph.size))}}" for number in range(1, graph.size + 1)]
    place = rng.permutation(graph.size)
    joined = graph.links + [pair for nodes in confounded for pair in combinations(nodes, 2)]
    arrows, links = ([(names[place[a]], names[place[b]]) for a, b in pairs] for pairs in (graph.arrows, joined))
    data = pd.DataFrame({name: columns[node] for name, node in zip(names, place.argsort(), strict=True)})
    data = record(data, model, rng)
    if model.group_size > 1:
        data[GROUP] = [f"g{row // model.group_size + 1}" for row in data.index]
    if world and model.regimes:
        labels = [names[place[node]] if model.known_targets else f"r{k}" for k, node in enumerate(world.targets, 1)]
        data[REGIME] = np.array([CONTROL, *labels])[world.regime[data.index]]
    if model.lags:
        data[TIME] = data.index
        lagged = [(*arrow, lags[pair]) for arrow, pair in zip(arrows, graph.arrows, strict=True) if lags[pair]]
        data.attrs["lagged"] = lagged
    return Simulated(data.reset_index(drop=True), Graph(names, arrows, links)), world, [names[k] for k in place]
