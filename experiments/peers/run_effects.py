"""Two ways to estimate an effect. Both are given the true graph."""

import json
import sys
from contextlib import redirect_stdout
from time import perf_counter

import numpy as np
import pandas as pd


def aipw(frame, question, seed):
    """For a categorical treatment: augmented inverse probability weights, cross-fitted with random forests."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.model_selection import cross_val_predict

    t, y = frame[question["treatment"]].to_numpy(), frame[question["outcome"]].to_numpy()
    z = pd.get_dummies(frame[question["before"]].assign(_one=1)).to_numpy(float)
    forest = {"min_samples_leaf": 5, "random_state": seed}
    chances = cross_val_predict(RandomForestClassifier(**forest), z, t, cv=5, method="predict_proba").clip(0.01)
    folds, labels, scores = np.arange(len(y)) % 5, list(np.unique(t)), []
    start, end = question["values"] or labels
    treated = question["among"] == "treated"
    for value in start, end:
        means = np.empty(len(y))
        for held in (folds == fold for fold in range(5)):
            learn = ~held & (t == value)
            means[held] = RandomForestRegressor(**forest).fit(z[learn], y[learn]).predict(z[held])
        weights = (t == value) / chances[:, labels.index(value)] * (chances[:, labels.index(end)] if treated else 1)
        scores.append(means * (t == end if treated else 1) + weights * (y - means))
    target = t == end if treated else np.ones(len(y))
    estimate = (scores[1] - scores[0]).sum() / target.sum()
    margin = 1.96 * np.linalg.norm(scores[1] - scores[0] - estimate * target) / target.sum()
    return {"effect": estimate, "interval": [estimate - margin, estimate + margin]}


def dowhy(frame, question, seed):
    """DoWhy's graphical causal model, with the mechanisms that it chooses. It gives no interval."""
    import networkx as nx
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    graph, means = nx.DiGraph(map(tuple, question["arrows"])), []
    model = gcm.StructuralCausalModel(graph.subgraph(nx.ancestors(graph, y := question["outcome"]) | {y}).copy())
    gcm.util.general.set_random_seed(seed)
    gcm.auto.assign_causal_mechanisms(model, frame)
    gcm.fit(model, frame)
    for value in question["values"]:
        gcm.util.general.set_random_seed(seed)
        do = {question["treatment"]: lambda _, value=value: value}
        means.append(gcm.interventional_samples(model, do, num_samples_to_draw=10_000)[y].mean())
    return {"effect": means[1] - means[0]}


for line in sys.stdin:
    request = json.loads(line)
    try:
        with redirect_stdout(sys.stderr):
            frame, begun = pd.read_csv(request["data"]), perf_counter()
            answer = {"aipw": aipw, "dowhy": dowhy}[sys.argv[1]](frame, request["question"], request["seed"])
        answer["seconds"] = perf_counter() - begun
    except ValueError as error:  # such as AIPW asked about a number
        answer = {"error": str(error)}
    print(json.dumps(answer), flush=True)
