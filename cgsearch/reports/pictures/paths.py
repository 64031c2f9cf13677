"""The line that each edge follows. A point is x + yj, in pixels, with y running down."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean

import numpy as np
from scipy.spatial import KDTree

from cgsearch.graphs.structure import Pair
from cgsearch.reports.pictures.layout import Layout

Point = complex
Path = list[Point]
"""A start, then two control points and an end for each cubic Bézier piece."""

BOX_HEIGHT = 30
BARE_STEP, LEAST_STEP, MOST_STEP = 52, 88, 190
PORT_GAP = 15
CLEARANCE = 14


def layer_heights(layout: Layout) -> list[float]:
    """The y of each layer. Edges that run nearly level are hard to follow, so those that travel far get more room."""
    travels = defaultdict[int, list[float]](list)
    for route in layout.routes:
        for a, b in pairwise(route):
            travels[max(a.layer, b.layer)].append(abs(a.x - b.x))
    steps = [
        min(max(40 + 0.6 * fmean(travels[layer]), LEAST_STEP), MOST_STEP) if travels[layer] else BARE_STEP
        for layer in range(1, max((node.layer for node in layout.nodes), default=0) + 1)
    ]
    return list(accumulate(steps, initial=0.0))


def trace_edges(layout: Layout, pairs: Sequence[Pair], widths: Sequence[float]) -> list[Path]:
    """A smooth path for each edge. Those that share a side of a box meet it at different points."""
    heights = layer_heights(layout)
    routes = [[complex(x, heights[layer]) for x, layer in route] for route in layout.routes]
    rows = defaultdict[float, list[float]](list)
    for x, layer in layout.nodes:
        rows[heights[layer]].append(x)

    paths, sides = {}, defaultdict(list)
    for index, (route, (a, b)) in enumerate(zip(routes, pairs, strict=True)):
        first, last = route[0], route[-1]
        left, right = sorted((first.real, last.real))
        if first.imag == last.imag and not any(left < x < right for x in rows[first.imag]):
            toward = 1 if first.real < last.real else -1
            paths[index] = line(first + toward * widths[a] / 2, last - toward * widths[b] / 2)
            continue
        for node, end, toward_point in (a, 0, route[1]), (b, -1, route[-2]):
            heading = toward_point - route[end]
            sides[node, 1 if heading.imag > 0 else -1].append((heading.real, index, end))
    for (node, side), ends in sides.items():
        gap = min(PORT_GAP, (widths[node] - 10) / len(ends))
        for port, (_, index, end) in enumerate(sorted(ends)):
            routes[index][end] += complex((port - (len(ends) - 1) / 2) * gap, side * BOX_HEIGHT / 2)
    return [paths.get(index) or _curve(route) for index, route in enumerate(routes)]


def line(start: Point, end: Point) -> Path:
    return [start + (end - start) * third / 3 for third in range(4)]


def _curve(route: list[Point]) -> Path:
    """An arch over one layer; or a path that is upright wherever it passes a layer, and so misses the boxes."""
    first, last = route[0], route[-1]
    if first.imag == last.imag:
        lift = 1j * min(22 + abs(last - first) / 14, LEAST_STEP * 0.6)
        return [first, first - lift, last - lift, last]
    down = 1j if last.imag > first.imag else -1j
    path = [first]
    for start, end in pairwise(route):
        leave = start + down * BOX_HEIGHT / 3 * (start != first)
        arrive = end - down * BOX_HEIGHT / 3 * (end != last)
        if leave != start:
            path += line(path[-1], leave)[1:]
        drop, drift = (arrive - leave).imag * 0.42j, (arrive - leave).real * 0.12
        path += [leave + drop + drift * (start == first), arrive - drop - drift * (end == last), arrive]
    return path


def clear_spots(paths: list[Path], centres: Sequence[Point], widths: Sequence[float]) -> list[Point]:
    """For each path, a point near its middle that boxes and other paths keep away from, to hold its badge."""
    if not paths:
        return []
    t = np.linspace(0.04, 0.96, 15)[:, None]
    bernstein = np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(4)[::-1]
    samples = [np.concatenate([bernstein @ path[at : at + 4] for at in range(0, len(path) - 1, 3)]) for path in paths]
    owners = np.arange(len(paths)).repeat(list(map(len, samples)))
    points = np.concatenate(samples).view(float).reshape(-1, 2)
    distances, nearest = KDTree(points).query(points, k=15)
    room = np.where(owners[nearest] == owners[:, None], CLEARANCE, distances).min(axis=1).clip(max=CLEARANCE)
    for centre, width in zip(centres, widths, strict=True):
        room[(np.abs(points - [centre.real, centre.imag]) < [width / 2 + 24, BOX_HEIGHT / 2 + 9]).all(axis=1)] = -99
    spots = []
    for own, clear in zip(samples, np.split(room, np.flatnonzero(np.diff(owners)) + 1), strict=True):
        off_centre = np.abs(np.linspace(-1, 1, len(own)))
        spots.append(complex(own[np.argmax(clear - 1.5 * CLEARANCE * off_centre**2)]))
    return spots
