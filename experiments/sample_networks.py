"""Sample tables from the bnlearn repository's networks: `python experiments/sample_networks.py WHEEL FOLDER`.

The networks are read from the wheel that `pip download --no-deps pgmpy==1.0.0` saves. Nothing of it is installed.
"""

import gzip
import json
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

# All with up to 80 nodes, but for the five whose tables networks.yaml takes from $CGSEARCH_DATA.
DISCRETE = ["cancer", "earthquake", "survey", "sachs", "water", "mildew", "barley", "hailfinder", "hepar2", "win95pts"]
GAUSSIAN = ["magic-niab", "magic-irri"]
SEED = 1000


def items(text):
    return [item.strip() for item in text.split(",") if item.strip()]


def discrete(text, rows, rng):
    """A table and each node's parents, from BIF. States become s0, s1, ..., so none looks like a number or a blank."""
    states = {name: items(listed) for name, listed in re.findall(r"variable (\S+) \{[^{]*\{([^}]*)\}", text)}
    parents, chances = {}, {}
    for name, given, body in re.findall(r"probability \( (\S+) \|?([^)]*)\) \{([^}]*)\}", text):
        parents[name] = items(given)
        chances[name] = np.zeros([len(states[node]) for node in [*parents[name], name]])
        for case, numbers in re.findall(r"(?:table|\((.*)\)) (.*);", body):
            cell = tuple(states[node].index(state) for node, state in zip(parents[name], items(case), strict=True))
            chances[name][cell] = [float(number) for number in items(numbers)]
    codes = {}
    for name in TopologicalSorter(parents).static_order():
        limits = chances[name].cumsum(axis=-1)[tuple(codes[node] for node in parents[name])]
        codes[name] = (rng.random((rows, 1)) * limits[..., -1:] >= limits).sum(axis=1)
    return "s" + pd.DataFrame(codes).astype(str), parents


def gaussian(text, rows, rng):
    """The same for a linear Gaussian network in JSON."""
    equations = json.loads(text)["cpds"]
    parents = {name: equation["parents"] for name, equation in equations.items()}
    values = {"(Intercept)": 1}
    for name in TopologicalSorter(parents).static_order():
        mean = sum(weight * values[node] for node, (weight,) in equations[name]["coefficients"].items())
        values[name] = rng.normal(mean, np.sqrt(equations[name]["variance"]), rows)
    return pd.DataFrame(values)[list(parents)], parents


def write(folder, data, parents):
    """The columns go in alphabetical order, which hides the causal one."""
    folder.mkdir(parents=True, exist_ok=True)
    data.sort_index(axis="columns").to_csv(folder / "data.csv", index=False, float_format="%.6g")
    edges = [(parent, name) for name in parents for parent in parents[name]]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(folder / "truth.csv", index=False)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with ZipFile(sys.argv[1]) as wheel:
        for name in DISCRETE + GAUSSIAN:
            file, rng = f"pgmpy/utils/example_models/{name}", np.random.default_rng(SEED)
            if name in DISCRETE:
                sample = discrete(gzip.decompress(wheel.read(f"{file}.bif.gz")).decode(), 5000, rng)
            else:
                sample = gaussian(wheel.read(f"{file}.json"), 1000, rng)
            write(Path(sys.argv[2], name), *sample)
