"""A model of the default search on 1,000 cores, for a chain graph of 10,000 x 5,000.

Narrower tables are searched on one core, with a clock on each piece of work that a pool would send out. On n cores a
batch takes as long as its longest piece, or an n-th of all its pieces, and one round trip. The rest is the driver's.
The driver's time and the workers' are each carried to 5,000 columns as a power of the width.

The figures go to out/many-cores/results.csv, from which `make tables` writes the table in docs/cluster.md.
"""

from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from cgsearch import simulate
from cgsearch.execution.base import Worker
from cgsearch.pipeline.planning import plan_search
from cgsearch.search.engine import Engine
from cgsearch.settings import Settings
from cgsearch.support.threads import one_thread

RESULTS = Path(__file__).resolve().parent.parent / "out" / "many-cores" / "results.csv"
ROWS, WIDTHS, WIDEST = 10_000, [125, 250, 500], 5000
CORES = [1, 16, 100, 1000]
ROUND_TRIP = 0.002  # seconds, for an empty call to an actor


class Clocked(Worker):
    """Keeps the seconds of each piece of each batch. What a task asks is part of that task."""

    def __init__(self, problem):
        super().__init__(problem)
        self.batches, self.is_busy = [], False

    def run(self, method, rows, questions):
        if self.is_busy:
            return super().run(method, rows, questions)
        self.is_busy, answers, clock = True, [], [process_time()]
        for answer in super().run(method, rows, questions):
            answers.append(answer)
            clock.append(process_time())
        self.is_busy = False
        self.batches += [np.diff(clock)] if answers else []
        return answers


def measure(width):
    data, _ = simulate(space="cg", rows=ROWS, nodes=width, seed=1000)
    plan = plan_search(data, Settings.of())
    worker, start = Clocked(plan.problem), process_time()
    plan.strategy.search(Engine(plan.problem, plan.domain, worker))
    driver = process_time() - start - sum(batch.sum() for batch in worker.batches)

    def seconds(cores):
        trip = ROUND_TRIP if cores > 1 else 0
        return sum(max(batch.max(), batch.sum() / cores) + trip for batch in worker.batches)

    return {"driver": driver} | {cores: seconds(cores) for cores in CORES}


if __name__ == "__main__":
    with one_thread():
        frame = pd.DataFrame(map(measure, WIDTHS), pd.Index(WIDTHS, name="columns"))
    frame.loc[WIDEST] = np.exp([np.log(WIDEST), 1] @ np.polyfit(np.log(WIDTHS), np.log(frame), 1))
    frame[CORES] = frame[CORES].add(frame["driver"], axis=0)
    print(frame.round(1))
    RESULTS.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(RESULTS)
