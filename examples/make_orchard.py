"""Simulate orchard.csv: one season on 600 plots of apple trees. Run it as `python make_orchard.py > orchard.csv`.

The true graph is in orchard-truth.txt. How well a plot is tended is not recorded. It affects both mildew and aphids,
so their errors are dependent.
"""

import numpy as np
import pandas as pd

PLOTS = 600

rng = np.random.default_rng(0)
rainfall = rng.normal(650, 120, PLOTS)
temperature = rng.normal(17, 2.5, PLOTS)
fertiliser = rng.uniform(0, 120, PLOTS)
neglect = rng.normal(size=PLOTS)
mildew = 30 + 12 * np.tanh((rainfall - 650) / 90) + 4 * neglect + rng.normal(0, 3, PLOTS)
aphids = 50 + 60 * np.exp(-(((temperature - 19) / 3) ** 2)) + 9 * neglect + rng.normal(0, 7, PLOTS)
harvest = 40 + 14 * (1 - np.exp(-fertiliser / 35)) - mildew**2 / 150 - aphids / 9 + rng.normal(0, 2, PLOTS)

table = pd.DataFrame(
    {
        "rainfall": rainfall,
        "temperature": temperature,
        "fertiliser": fertiliser,
        "mildew": mildew,
        "aphids": aphids,
        "harvest": harvest,
    }
)
print(table.to_csv(index=False, float_format="%.2f", lineterminator="\n"), end="")
