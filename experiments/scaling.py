"""How much faster the default search runs on several workers than on one.

Run it on an idle machine. The figures go to out/scaling/results.csv, from which `make tables` writes the table in
docs/cluster.md. Ray's start-up is not timed; that of local helpers is.
"""

import os
import time
from contextlib import closing
from pathlib import Path
from typing import ClassVar, NamedTuple

import click
import pandas as pd

from cgsearch import simulate
from cgsearch.execution import open_executor, ray_session
from cgsearch.execution.base import Worker, collecting_seldom
from cgsearch.models.regressors.linear import Linear
from cgsearch.pipeline.planning import plan_search
from cgsearch.search.engine import Engine
from cgsearch.settings import Settings

RESULTS = Path(__file__).resolve().parent.parent / "out" / "scaling" / "results.csv"
SLEEP, DRIVER = 0.1, os.getpid()


class Sleepy(Linear):
    """Least squares that takes 100 ms, and next to no CPU, so that two cores can stand in for many."""

    name = "sleepy"
    naps: ClassVar[list[float]] = []

    def features(self, work, parents):
        return None

    def smooth(self, inputs, target, seed):
        """On one worker the sleep is only counted."""
        (self.naps.append if os.getpid() == DRIVER else time.sleep)(SLEEP)
        return super().smooth(inputs, target, seed)


class Case(NamedTuple):
    workers: int
    on_ray: bool
    table: dict
    options: dict = {}  # noqa: RUF012


TABLES = {
    "dense DAG": {"rows": 4000, "nodes": 100, "arrows": 3, "mechanism": "gp"},
    "chain graph": {"space": "cg", "nodes": 150, "arrows": 1.2, "links": 0.6, "component_size": 7},
    "noisy, distorted columns": {"rows": 4000, "nodes": 60, "arrows": 2, "noisy": 0.5, "distorted": 0.5},
}
CASES = {
    f"{name}, {place}": Case(2, place == "Ray", table) for name, table in TABLES.items() for place in ("local", "Ray")
} | {
    "fits that sleep, Ray": Case(
        16,
        True,
        {"space": "cg", "nodes": 120, "rows": 300, "mechanism": "linear", "noise": "uniform"},
        {"regressor": Sleepy()},
    ),
}


@collecting_seldom()
def search(plan, executor):
    """The best graph, the seconds, and the driver's CPU seconds."""
    engine = Engine(plan.problem, plan.domain, executor)
    start, cpu = time.monotonic(), time.process_time()
    plan.strategy.search(engine)
    return engine.ranking.entries[0], time.monotonic() - start, time.process_time() - cpu


def on_ray(plan, actors):
    with ray_session("local", actors):
        from cgsearch.execution.cluster.actors import RayPool

        with closing(RayPool(Worker(plan.problem), actors)) as pool:
            pool.wait_for_actors()
            return search(plan, pool)


def locally(plan, workers):
    with open_executor(plan.problem, workers) as executor:
        return search(plan, executor)


def measure(case):
    data, _ = simulate(seed=1000, **case.table)
    plan = plan_search(data, Settings.of(**case.options))
    best, alone, _ = locally(plan, 1)
    alone += sum(Sleepy.naps)
    same, together, driver = (on_ray if case.on_ray else locally)(plan, case.workers)
    if best != same:
        raise click.ClickException("The two searches disagree.")
    size = "{:,} x {}".format(*data.shape)
    limit = alone / driver if case.on_ray else None
    return {"size": size, "workers": case.workers, "alone": alone, "together": together, "limit": limit}


@click.command(help=__doc__)
@click.option("--only", default="", help="Only the cases whose name holds this text. Nothing is then saved.")
def main(only):
    frame = pd.DataFrame([{"case": name, **measure(case)} for name, case in CASES.items() if only in name])
    click.echo(frame.to_string())
    if not only:
        RESULTS.parent.mkdir(parents=True, exist_ok=True)
        frame.to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
