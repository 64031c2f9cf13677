"""DoWhy's graphical causal model, given the graph: every column's mean under each setting. See ../whatif.py."""

import json
import sys
from time import perf_counter

import networkx as nx
import pandas as pd
from dowhy import gcm

gcm.config.disable_progress_bars()
gcm.config.set_default_n_jobs(1)
for line in sys.stdin:
    request = json.loads(line)
    frame, begun = pd.DataFrame(request["data"]), perf_counter()
    model = gcm.StructuralCausalModel(nx.DiGraph(map(tuple, request["arrows"])))
    gcm.util.general.set_random_seed(0)
    gcm.auto.assign_causal_mechanisms(model, frame)
    gcm.fit(model, frame)
    do = {request["column"]: lambda _, value=request["value"]: value}
    means = gcm.interventional_samples(model, do, num_samples_to_draw=request["draws"]).mean()
    print(json.dumps({"means": means.to_dict(), "seconds": perf_counter() - begun}), flush=True)
