"""Where the nodes and edges of a graph go: layers, with causes above effects.

The steps are those of Sugiyama, Tagawa and Toda (1981): choose layers, thread each long edge through the layers that
it passes, order each layer to avoid crossings, and slide the nodes sideways to straighten the edges.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import sqrt
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression, linprog
from scipy.sparse import block_array, coo_array, eye_array

from cgsearch.graphs.structure import Pair
from cgsearch.reports.pictures.ordering import order_layers

PAGE_WIDTH = 1000.0
NODE_GAP = 26.0
THREAD_GAP = 14.0
PART_GAP = 44.0
LINK_GAP = 58.0  # room for an undirected edge between two nodes of one layer


class Place(NamedTuple):
    x: float
    layer: int


class Layout(NamedTuple):
    nodes: list[Place]
    """The centre of each node."""
    routes: list[list[Place]]
    """For each arrow and then each link, its places from the first node to the second, both included."""
    width: float


def lay_out(widths: Sequence[float], arrows: Sequence[Pair], links: Sequence[Pair], least_width: float) -> Layout:
    """Lay out each connected part alone, and set the parts side by side in rows, largest first."""
    edges = [*arrows, *links]
    graph = nx.Graph(edges)
    graph.add_nodes_from(range(len(widths)))
    parts = sorted(map(sorted, nx.connected_components(graph)), key=lambda part: (-len(part), part))
    layouts = []
    for part in parts:
        number = {node: index for index, node in enumerate(part)}
        own = ([(number[a], number[b]) for a, b in pairs if a in number] for pairs in (arrows, links))
        layouts.append(_connected([widths[node] for node in part], *own))

    room = max([least_width, 130 * sqrt(len(widths)), *(layout.width for layout in layouts)])
    nodes, routes = dict[int, Place](), dict[int, list[Place]]()
    left, top, bottom, width = 0.0, 0, 0, 0.0
    for part, layout in zip(parts, layouts, strict=True):
        if left + layout.width > room:
            left, top = 0.0, bottom
        own_edges = (index for index, (a, _) in enumerate(edges) if a in part) if layout.routes else ()
        nodes.update(zip(part, _moved(layout.nodes, left, top), strict=True))
        routes.update(zip(own_edges, (_moved(route, left, top) for route in layout.routes), strict=True))
        width, bottom = max(width, left + layout.width), max(bottom, *(nodes[node].layer + 1 for node in part))
        left += layout.width + (PART_GAP if layout.routes else NODE_GAP)
    return Layout([nodes[node] for node in sorted(nodes)], [routes[index] for index in sorted(routes)], width)


def _moved(places: list[Place], right: float, down: int) -> list[Place]:
    return [Place(x + right, layer + down) for x, layer in places]


def _connected(widths: list[float], arrows: list[Pair], links: list[Pair]) -> Layout:
    size = len(widths)
    if size == 1:
        return Layout([Place(widths[0] / 2, 0)], [], widths[0])
    layer = _layers(widths, arrows, links)
    threads = []
    for a, b in arrows + links:
        passed = range(layer[a], layer[b], 1 if layer[a] < layer[b] else -1)[1:]
        threads.append([a, *range(len(layer), len(layer) + len(passed)), b])
        layer += passed
    steps = [step for thread in threads for step in pairwise(thread)]
    spans = np.array(widths + [0.0] * (len(layer) - size))
    x = _positions(order_layers(layer, steps), steps, spans)
    x -= (x - spans / 2).min()
    places = [Place(*place) for place in zip(x.tolist(), layer, strict=True)]
    return Layout(places[:size], [[places[at] for at in thread] for thread in threads], float((x + spans / 2).max()))


def _layers(widths: list[float], arrows: list[Pair], links: list[Pair]) -> list[int]:
    """The layers that make the edges shortest, with every arrow going down (Gansner and others, 1993).

    The linear programme has a length ℓ ≥ |layer(b) - layer(a)| for each edge, and its corners are whole numbers.
    """
    size, graph = len(widths), nx.DiGraph(arrows)
    graph.add_nodes_from(range(size))
    rank = {node: index for index, node in enumerate(reversed(list(nx.dfs_postorder_nodes(graph))))}
    downward = [(a, b) if rank[a] < rank[b] else (b, a) for a, b in arrows]  # a plugin's space may hold cycles
    edges = np.array(downward + links)
    count = len(edges)
    rise = coo_array((np.tile([1.0, -1.0], count), (np.arange(count).repeat(2), edges.ravel())), (count, size)).tocsr()
    length = eye_array(count)
    solution = linprog(
        np.r_[np.zeros(size), np.ones(len(arrows)), np.full(len(links), 1.5)],
        block_array([[rise, -length], [-rise, -length], [rise[: len(arrows)], None]]),
        np.r_[np.zeros(2 * count), -np.ones(len(arrows))],
    )
    layer = np.rint(solution.x[:size] - solution.x[:size].min()).astype(int).tolist()
    return _narrowed(layer, widths, sorted(downward, key=lambda arrow: rank[arrow[0]]))


def _narrowed(layer: list[int], widths: list[float], arrows: list[Pair]) -> list[int]:
    """Push nodes down from layers too wide to read, those with fewest children first. Arrows come in causal order."""
    room = max(PAGE_WIDTH, 15 * sqrt(sum(widths)))
    children = np.bincount([a for a, _ in arrows], minlength=len(layer))
    level = 0
    while level <= max(layer):
        members = sorted((node for node, own in enumerate(layer) if own == level), key=lambda node: -children[node])
        lefts = accumulate((widths[node] + NODE_GAP for node in members), initial=0.0)
        for node, left in zip(members, lefts, strict=False):
            layer[node] += left > room
        for a, b in arrows:
            layer[b] = max(layer[b], layer[a] + 1)
        level += 1
    return layer


def _positions(rows: list[list[int]], steps: list[Pair], spans: np.ndarray) -> np.ndarray:
    """Minimise Σ w (x_a - x_b)² over the steps, a layer at a time. Threads weigh more, so long edges run straight.

    Less the gaps that must precede each node, a layer's best positions are an isotonic regression.
    """
    ends = np.array(steps + [step[::-1] for step in steps]).T
    springs = coo_array((3.0 ** (spans[ends] == 0).sum(axis=0), tuple(ends)), (len(spans),) * 2).tocsr()
    joined = set(map(frozenset, steps))
    x, layers = np.zeros(len(spans)), []
    for row in filter(None, rows):
        gaps = np.where(np.minimum(spans[row][1:], spans[row][:-1]), NODE_GAP, THREAD_GAP)
        boxes = [index for index, node in enumerate(row) if spans[node]]
        for a, b in pairwise(boxes):
            if {row[a], row[b]} in joined:
                gaps[a] = LINK_GAP
        offsets = np.r_[0, np.cumsum(gaps + (spans[row][1:] + spans[row][:-1]) / 2)]
        x[row] = offsets - offsets[-1] / 2
        layers.append((row, offsets, springs[row], springs[row].sum(axis=1)))
    for row, offsets, pull, weight in (layers + layers[::-1]) * 15:
        x[row] = isotonic_regression(pull @ x / weight - offsets, weights=weight).x + offsets
    return x
