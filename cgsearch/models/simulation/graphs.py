"""Random graphs whose nodes are numbered in causal order."""

import numpy as np
from numpy.random import Generator

from cgsearch.graphs.structure import Pair, Structure, reach
from cgsearch.models.simulation.settings import Simulation
from cgsearch.support.arrays import Array


def random_graph(settings: Simulation, rng: Generator) -> Structure:
    size = settings.nodes
    link_count = round(settings.links * size)
    block, links = np.arange(size), list[Pair]()
    if settings.space == "cg":
        block, links = _chain_components(settings, link_count, rng)
    allowed = block[:, None] < block
    place = _attach_preferentially if settings.topology == "scale-free" else _choose
    arrows = place(allowed, round(settings.arrows * size), rng)
    if settings.space == "aadmg":
        joined = np.zeros_like(allowed)
        for arrow in arrows:
            joined[arrow] = True
        links = _choose(joined, round(settings.bows * link_count), rng)
        links += _choose(allowed & ~joined, link_count - len(links), rng)
    return Structure.of(size, arrows, links)


def confounded_sets(graph: Structure, count: int, size: int, rng: Generator) -> list[list[int]]:
    """Disjoint sets of nodes to share a hidden cause. Nodes whose errors are still independent go first."""
    nodes = sorted(rng.permutation(graph.size).tolist(), key=lambda node: bool(graph.neighbours[node]))
    return [nodes[start : start + size] for start in range(0, count * size, size)]


def back_arrows(graph: Structure, count: int, rng: Generator) -> list[Pair]:
    """Up to `count` arrows that each close a cycle."""
    if not count:
        return []
    ancestors = np.zeros((graph.size, graph.size), bool)
    for node, parents in enumerate(graph.parents):
        ancestors[node, list(reach(parents, graph.parents))] = True
    return _choose(ancestors, count, rng)


def _choose(allowed: Array, count: int, rng: Generator) -> list[Pair]:
    """Up to `count` of the allowed pairs, all equally likely."""
    cells = np.flatnonzero(allowed)
    return [divmod(int(cell), len(allowed)) for cell in rng.choice(cells, min(count, len(cells)), replace=False)]


def _attach_preferentially(allowed: Array, count: int, rng: Generator) -> list[Pair]:
    """Barabási–Albert: each node in turn takes its share of parents, with chances in proportion to degree + 1."""
    size = len(allowed)
    weights, arrows = np.ones(size), list[Pair]()
    for node in range(size):
        earlier = np.flatnonzero(allowed[:, node])
        wanted = min(round(count * (node + 1) / size) - len(arrows), len(earlier))
        if wanted:
            parents = rng.choice(earlier, wanted, replace=False, p=weights[earlier] / weights[earlier].sum())
            arrows += [(int(parent), node) for parent in parents]
            weights[parents] += 1
            weights[node] += wanted
    return arrows


def _chain_components(settings: Simulation, count: int, rng: Generator) -> tuple[Array, list[Pair]]:
    """Random links, and each node's component, numbered in causal order. A large component starts as a tree."""
    size, large = settings.nodes, settings.large_component
    component = np.arange(size)
    component[:large] = 0
    links = [(int(rng.integers(node)), node) for node in range(1, large)]
    tree = set(links)
    first, second = np.triu_indices(size, 1)
    for pair in rng.permutation(len(first)):
        if len(links) >= count:
            break
        a, b = first[pair], second[pair]
        merged = (component == component[a]) | (component == component[b])
        fits = b < large if a < large else merged.sum() <= settings.component_size
        if fits and (a, b) not in tree:
            component[merged] = component[a]
            links.append((a, b))
    rank = rng.permutation(size)[component]
    number = rank.argsort(kind="stable").argsort()
    return np.sort(rank), [(int(number[a]), int(number[b])) for a, b in links]
