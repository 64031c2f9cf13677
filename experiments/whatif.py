"""What-if answers beside DoWhy's: `python experiments/whatif.py [TABLES]`, after `make peers`, on a quiet machine.

In each curved DAG of 1,000 x 10, the column with most descendants is set to its 90th percentile. The error is that of
its descendants' means, in standard deviations. cgsearch learns the graph, and DoWhy is given it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import pandas as pd

import cgsearch
from cgsearch.execution.processes import ONE_CORE
from cgsearch.graphs.structure import reach
from cgsearch.models.simulation.sampling import draw_world
from cgsearch.models.simulation.settings import Simulation

HERE = Path(__file__).resolve().parent
DRAWS = 10_000


def trials(seeds, peer):
    for seed in seeds:
        (data, truth), world, names = draw_world(Simulation(arrows=1.5), seed)
        node = max(range(len(names)), key=lambda node: len(reach([node], world.graph.children)))
        column, below = names[node], [names[other] for other in reach(world.graph.children[node], world.graph.children)]
        value = data[column].quantile(0.9, "nearest")
        true = pd.Series(world.had(node, (data[column] == value).idxmax()).mean(axis=0), names)

        begun = perf_counter()
        ours = {"means": cgsearch.learn(data, workers=1).model.sample(DRAWS, do={column: value}).mean()}
        ours["seconds"] = perf_counter() - begun
        request = {"data": data.to_dict("list"), "arrows": truth.directed, "column": column, "value": value}
        print(json.dumps(request | {"draws": DRAWS}), file=peer.stdin, flush=True)
        for method, answer in ("cgsearch", ours), ("DoWhy", json.loads(peer.stdout.readline())):
            error = (pd.Series(answer["means"]) - true)[below].abs().mean()
            yield {"method": method, "seed": seed, "error": error, "seconds": answer["seconds"]}


if __name__ == "__main__":
    command = [HERE.parent / ".peers/effects/bin/python", HERE / "peers/run_whatif.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": os.environ | ONE_CORE}
    with subprocess.Popen(command, **pipes) as peer:
        frame = pd.DataFrame(trials(range(1000, 1001 + int([*sys.argv, 12][1])), peer))
    frame = frame[frame["seed"] > 1000]  # the first is a warm-up
    (folder := HERE.parent / "out/whatif").mkdir(parents=True, exist_ok=True)
    frame.to_csv(folder / "results.csv", index=False)
    print(frame.groupby("method")[["error", "seconds"]].mean())
