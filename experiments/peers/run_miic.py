"""MIIC with the NML correction, from the package pyAgrum. It takes every column as categories."""

import pandas as pd
import pyagrum
from harness import serve


def miic(values, seed):
    labels = pd.DataFrame(values).rank(method="dense").map("s{:.0f}".format).rename(columns=str)
    learner = pyagrum.BNLearner(labels)
    learner.useMIIC()
    learner.useNMLCorrection()
    return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()], []


serve(miic=miic)
