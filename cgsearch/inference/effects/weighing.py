"""One estimate for each way in which the probable graphs read the question, and an interval that spans them."""

from collections.abc import Collection
from math import exp, inf, log
from typing import NamedTuple

import numpy as np
from scipy.optimize import bisect
from scipy.special import ndtr

from cgsearch.graphs.structure import FORWARD, LINK, NO_EDGE, Move, Nodes, Structure, reach
from cgsearch.inference.effects.adjusting import adjust, adjust_later
from cgsearch.inference.effects.modelling import simulate_effect
from cgsearch.inference.effects.question import Estimate, Question
from cgsearch.inference.effects.routes import Route, find_route, on_the_way, with_arrow
from cgsearch.inference.shifts import find_shifts
from cgsearch.models.joint import is_coarse
from cgsearch.models.workspace import Workspace
from cgsearch.scores.screening import closeness
from cgsearch.search.engine import Engine
from cgsearch.search.strategies.rivals import DECIDED, contest, log_odds
from cgsearch.tables.table import Table

PROBABLE = log(DECIDED / (1 - DECIDED))  # the log odds against a graph, at most
MOST_ROUTES = 6
MOST_STEPS = 8
MOST_ADJUSTED = 40  # beside those that the graph needs

Graphs = list[tuple[float, Structure]]
"""Each with the log odds against it, the most probable first."""


class Analysis(NamedTuple):
    """One graph's answer to the question."""

    graph: Structure
    odds: float
    """For it, beside the best graph."""
    route: Route
    estimate: Estimate | None
    later: tuple[Estimate, ...] = ()
    """In a series, on the outcome one step later, two, and so on."""


def probable_graphs(engine: Engine, treatment: int, outcome: int, bows: bool) -> Graphs:
    """The best graph and its close rivals.

    A chain graph has no room for both the arrow and a hidden cause, and mimics that `bow` by arrows from the
    treatment's causes to the outcome. So the bow is tried in their place.
    """
    best, pair = engine.ranking.entries[0].graph, (treatment, outcome)
    if bows and engine.has_likelihood and best.marks(*pair) and outcome not in reach([treatment], best.parents):
        mimics = [Move(node, outcome, NO_EDGE) for node in best.parents[outcome] if node in best.parents[treatment]]
        trials = [[Move(*pair, FORWARD | LINK), *moves] for moves in [mimics, *([move] for move in mimics)] if moves]
        trials = [moves for moves in trials if all(engine.domain.rules.allow(*move) for move in moves)]
        gain, moves = max(zip(engine.gains([(best, moves) for moves in trials]), trials, strict=True), default=(0, []))
        if gain > 0:
            against = log_odds(gain, engine.margin(pair, 0, 0))
            return [(0.0, best.apply(*moves)), *[(against, best)] * (against < PROBABLE)]
    rivals = [(min(map(r.log_odds, r.margins)), r.graph) for r in contest(engine, best).rivals if r.margins]
    return sorted([(0.0, best), *(each for each in rivals if each[0] < PROBABLE)], key=lambda each: each[0])


def analyse_graphs(work: Workspace, question: Question, graphs: Graphs, later: Collection[int]) -> list[Analysis]:
    """A hidden cause can seldom be ruled out. One that the treatment shares with the outcome, or with a column known
    to come `later`, is believed only if every probable graph has it, or if a bow is the best graph.
    """
    treatment, outcome = question.treatment, question.outcome
    found: dict[Route, tuple[float, Structure]] = {}
    for against, graph in graphs:
        found.setdefault(find_route(graph, treatment, outcome, later), (against, graph))
    adjusted = [route for route in found if route.kind == "adjustment"]
    plain = [route for route in adjusted if set(later).isdisjoint(route.nodes)]
    bow = graphs[0][1].marks(treatment, outcome) == FORWARD | LINK
    believed = list(found) if bow else plain or adjusted or list(found)
    return [_analyse(work, question, route, *found[route]) for route in believed[:MOST_ROUTES]]


def interval(estimates: list[Estimate | None], odds: list[float], value: int) -> tuple[float, float]:
    """The central 95% of a mixture of the estimates' normal distributions, weighted by their odds."""
    if not all(estimates):
        return -inf, inf
    means, errors = np.array([(each.effects[value], each.errors[value]) for each in estimates if each]).T
    if not errors.any():
        return means.min(), means.max()
    errors = np.maximum(errors, 1e-9 * max(abs(means).max(), errors.max()))  # an exact relation leaves only rounding
    first, last = (means - 3 * errors).min(), (means + 3 * errors).max()

    def excess(x: float, share: float) -> float:
        return float(np.average(ndtr((x - means) / errors), weights=odds)) - share

    low, high = (bisect(excess, first, last, (share,), xtol=1e-6 * errors.min()) for share in (0.025, 0.975))
    return low, high


def _analyse(work: Workspace, question: Question, route: Route, against: float, graph: Structure) -> Analysis:
    treatment, outcome, odds = question.treatment, question.outcome, exp(-against)
    if route.kind == "adjustment":
        given = _most_telling(work, graph, question, route.nodes)
        usual = _like_control(work, graph, treatment, outcome)
        estimate = adjust(usual, question, given)
        steps = tuple(adjust_later(usual, question, given, step) for step in _steps(usual.table))
        return Analysis(graph, odds, route._replace(nodes=given), estimate, steps)
    if route.nodes and _joint_fit_serves(work, graph, treatment, outcome):
        full = with_arrow(graph, treatment, outcome) if route.kind == "instrument" else graph
        return Analysis(graph, odds, route, simulate_effect(work, question, full))
    return Analysis(graph, odds, Route("none"), None)


def _like_control(work: Workspace, graph: Structure, treatment: int, outcome: int) -> Workspace:
    """Without the regimes that change the outcome, or a mechanism on the way to it from the treatment."""
    shifts = find_shifts(work, graph)
    codes = [code for node in on_the_way(graph, treatment, outcome) for code in shifts.get(node, ())]
    if not (regime := work.table.regime) or not codes:
        return work
    return Workspace(work.table.take(~np.isin(work.table.column(regime.node), codes)), work.regressor, work.seed)


def _most_telling(work: Workspace, graph: Structure, question: Question, given: Nodes) -> Nodes:
    """Of too many columns, those that fix the treatment's linked errors, and those closest to it or the outcome."""
    if len(given) <= MOST_ADJUSTED:
        return given
    linked = reach([question.treatment], graph.neighbours)
    needed = linked.union(*(graph.parents[node] for node in linked)).intersection(given)
    nearness = closeness(work)[[question.treatment, question.outcome]].max(axis=0)
    return tuple(sorted(needed.union(sorted(given, key=lambda node: -nearness[node])[:MOST_ADJUSTED])))


def _steps(table: Table) -> range:
    """Two beyond the longest lag, as far as most rows have such a future."""
    if not table.timeline:
        return range(0)
    longest = max((each.lag for each in table.timed), default=0)
    return range(1, 1 + min(longest + 2, MOST_STEPS, int(np.ptp(table.timeline.steps)) // 2))


def _joint_fit_serves(work: Workspace, graph: Structure, treatment: int, outcome: int) -> bool:
    """It mends only the mechanisms of finely measured numbers, in independent rows."""
    tied = on_the_way(graph, treatment, outcome) & reach([treatment], graph.neighbours)
    independent = len(work.table.units.sizes) == work.table.rows
    return independent and not any(is_coarse(work, graph.family(node)) for node in tied)
