"""How often the model check fails, and what it costs: python experiments/model_check.py [TABLES] [--learn]

Each table has 1,000 rows and 10 columns unless its settings say otherwise. The check is of the true graph or, with
--learn, of the graph that a default search finds.
"""

import sys
from functools import partial
from statistics import median
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import cgsearch
from cgsearch.inference.check.model import check_model
from cgsearch.models.equations import Equations
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.simulation.noise import MARGINALS
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import standardise
from cgsearch.tables import prepare

FIRST_SEED = 1000  # the check was designed on lower seeds

SOUND = [
    {},
    {"rows": 200},
    {"mechanism": "linear"},
    {"mechanism": "mixed", "noise": "mixed"},
    {"space": "cg"},
    {"space": "aadmg"},
    {"noise": "counts"},
    {"categorical": 0.3},
    {"nodes": 50},
    {"noise": "cauchy"},
    {"noise": "heteroscedastic"},
    {"group_size": 10, "traits": 0.3},
]
UNSOUND = [{"noisy": 0.5}, {"distorted": 1}]


def feedback(noise: str, seed: int) -> tuple[pd.DataFrame, cgsearch.Graph]:
    """Two variables that cause each other, at equilibrium, and the graph without one of those arrows."""
    rng = np.random.default_rng(seed)
    a, b, u, v = standardise(MARGINALS[noise](rng.normal(size=(1000, 4)))).T
    forth, back = rng.uniform(0.5, 0.9, 2) * rng.choice([-1, 1], 2)
    x = y = np.zeros(1000)
    for _ in range(200):
        x, y = a + back * np.tanh(y) + u / 2, b + forth * x + v / 2
    return pd.DataFrame({"a": a, "b": b, "x": x, "y": y}), cgsearch.Graph.parse("a -> x -> y; b -> y")


def main(tables: int, learn: bool) -> None:
    cases = {str(settings): partial(cgsearch.simulate, **settings) for settings in SOUND + UNSOUND}
    cases |= {f"feedback, {noise} noise": partial(feedback, noise) for noise in ("gaussian", "uniform", "skewed")}
    print("| Data | Tables that fail | CPU ms |\n|---|---|---|")
    for name, draw in cases.items():
        failed, seconds = 0, []
        for seed in range(FIRST_SEED, FIRST_SEED + tables):
            data, graph = draw(seed=seed)
            work = Workspace(table := prepare(data).table, SparseGp())
            structure = (cgsearch.learn(data).graph if learn else graph).to_structure(table.names)
            start = process_time()
            check, _ = check_model(work, structure, Equations.fit(work, structure))
            seconds.append(process_time() - start)
            failed += bool(check and check.failures)
        print(f"| {name} | {failed / tables:.0%} | {1000 * median(seconds):.0f} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(next((int(word) for word in sys.argv[1:] if word.isdigit()), 100), "--learn" in sys.argv)
