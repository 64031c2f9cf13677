"""From the estimates of the probable graphs to one answer, in the names and units of the user's table."""

from collections.abc import Sequence
from math import nan

import numpy as np

from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import Structure, reach
from cgsearch.inference.effects.question import Estimate, Question
from cgsearch.inference.effects.weighing import Analysis, interval
from cgsearch.inference.fitting import variables_of
from cgsearch.reports.answers import Effect, Response
from cgsearch.tables import Prepared
from cgsearch.wording import listings

AMONG = ("all", "treated")


def answer(prepared: Prepared, question: Question, analyses: list[Analysis]) -> Effect:
    names, variables = prepared.table.names, variables_of(prepared)
    graph, _, route, best, later = analyses[0]
    x, y = variables[question.treatment], variables[question.outcome]
    values = [x.levels[int(value)] if x.levels else np.ldexp(value, x.exponent) for value in question.values]

    def response(value: float | str, place: int, estimates: list[Estimate | None]) -> Response:
        middle = estimates[0].effects[place] if estimates[0] else nan
        bounds = interval(estimates, [each.odds for each in analyses], place)
        estimate, low, high = np.ldexp([middle, *bounds], y.exponent)
        return Response(value=value, estimate=estimate, low=low, high=high)

    told = ~np.isnan(sum((one.estimate.effects for one in analyses if one.estimate), 0 * question.values))
    curve = {k: response(values[k], k, [one.estimate for one in analyses]) for k in np.flatnonzero(told).tolist()}
    rare = [str(values[k]) for k in np.flatnonzero(~told)]
    steps = [response(k + 1, 1, [one.later[k] if one.later else None for one in analyses]) for k in range(len(later))]
    estimates = {one.graph: one.estimate.effects[1] for one in analyses if one.estimate}
    furthest = max(estimates, key=lambda other: abs(estimates[other] - estimates.get(graph, 0)), default=graph)
    disagree = best and abs(estimates[furthest] - best.effects[1]) > 2 * best.errors[1]
    on_route = {names[node] for node in route.nodes}
    nodes = [name for name in dict.fromkeys([*prepared.nodes, *names]) if name in on_route]
    return Effect(
        treatment=x.name,
        outcome=y.name,
        level=y.levels[1] if y.levels else None,
        values=(values[0], values[1]),
        among=AMONG[question.among_treated],
        **curve[1].model_dump(exclude={"value"}),
        method=route.kind,
        adjusted_for=nodes if route.kind == "adjustment" else [],
        through=[] if route.kind == "adjustment" else nodes,
        curve=[curve[k] for k in question.values.argsort() if told[k]],
        steps=steps,
        range=tuple(np.ldexp(np.quantile([*estimates.values()], [0, 1]), y.exponent)) if disagree else None,
        settle=_difference(graph, furthest, question.treatment, names) if disagree else None,
        robustness=best.robustness if best else None,
        unmatched=best.unmatched if best else 0.0,
        cautions=x.cautions(question.values[:2]) + listings({"Too rare for an effect of their own: {}.": rare}),
        graph=str(Graph.from_structure(graph, names)),
        notices=prepared.notices,
    )


def _difference(graph: Structure, rival: Structure, treatment: int, names: Sequence[str]) -> str:
    """An arrow that takes a column into, or out of, the treatment's descendants."""
    for one, other in (graph, rival), (rival, graph):
        here, there = reach([treatment], one.children), reach([treatment], other.children)
        for a, b in sorted(one.arrows, key=lambda arrow: arrow[0] != treatment):
            if a in here & there and b not in there:
                return f"whether {names[a]} affects {names[b]}"
    return f"whether {names[treatment]} has a hidden cause"
