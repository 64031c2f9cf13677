"""How much faster one search runs on several Ray actors than on one.

    python experiments/scaling.py real               # random forests, 2 actors
    python experiments/scaling.py simulated          # a regressor that sleeps 50 ms a fit, 16 actors on any cores
    python experiments/scaling.py simulated-random   # the same with random search, which leaves the cores less to do

Run it on an idle machine. Start-up is timed apart from the search.
"""

import time
from typing import NamedTuple

import click

from cgsearch import simulate
from cgsearch.execution import ray_session
from cgsearch.models.regressors.base import Fit
from cgsearch.models.regressors.linear import Linear
from cgsearch.pipeline.planning import Plan, plan_search
from cgsearch.search.engine import Engine
from cgsearch.search.ranking import Scored
from cgsearch.settings import Settings

SLEEP = 0.05


class Sleepy(Linear):
    """Least squares that takes 50 ms, and next to no CPU."""

    name = "sleepy"

    def fit(self, work, target, parents) -> Fit:
        time.sleep(SLEEP * bool(parents))
        return super().fit(work, target, parents)


CASES = {
    "real": (2, {"nodes": 14, "rows": 1000}, {"regressor": "random-forest"}),
    "simulated": (16, {"nodes": 120, "rows": 300, "mechanism": "linear", "noise": "uniform"}, {"regressor": Sleepy()}),
    "simulated-random": (
        16,
        {"nodes": 30, "rows": 300, "mechanism": "linear", "noise": "uniform"},
        {"regressor": Sleepy(), "space": "dag", "score": "gaussian-bic", "strategy": {"name": "random", "draws": 500}},
    ),
}


class Run(NamedTuple):
    best: Scored
    seconds: float
    driver_seconds: float


def search(plan: Plan, actors: int) -> Run:
    began = time.monotonic()
    with ray_session("local", actors):
        from cgsearch.execution.cluster.executor import RayExecutor

        executor = RayExecutor(plan.problem, actors)
        executor.wait_for_actors()
        engine = Engine(plan.problem, plan.domain, executor)
        start, cpu = time.monotonic(), time.process_time()
        plan.strategy.search(engine)
        run = Run(engine.ranking.entries[0], time.monotonic() - start, time.process_time() - cpu)
    counts = engine.counts()
    print(
        f"{actors:>2} actors: search {run.seconds:.1f} s, start-up {start - began:.1f} s, {counts['terms']:,} terms, "
        f"{counts['fits']:,} fits, {counts['calls']:,} calls, driver's CPU {run.driver_seconds:.1f} s",
        flush=True,
    )
    return run


@click.command(help=__doc__)
@click.argument("case", type=click.Choice(list(CASES)))
@click.option("--actors", type=click.IntRange(2), help="In place of the case's own number.")
@click.option("--nodes", type=click.IntRange(2), help="Columns of the table, in place of the case's own number.")
def main(case: str, actors: int | None, nodes: int | None) -> None:
    usual_actors, table, options = CASES[case]
    data, _ = simulate(space="cg", **table | ({"nodes": nodes} if nodes else {}))
    plan = plan_search(data, Settings.of(**options))
    print(
        f"{case}: {plan.strategy.name} on {data.shape[0]:,} x {data.shape[1]}, regressor {plan.problem.regressor.name}"
    )
    one, many = search(plan, 1), search(plan, actors or usual_actors)
    if one.best != many.best:
        raise click.ClickException("The two searches disagree.")
    print(f"Speed-up {one.seconds / many.seconds:.2f}x, with the same graph and score.")
    print(f"The driver was busy for {many.driver_seconds / many.seconds:.0%} of the faster search.")
    print(f"It would be busy all the time, and so the limit, at about {one.seconds / many.driver_seconds:.0f} actors.")


if __name__ == "__main__":
    main()
