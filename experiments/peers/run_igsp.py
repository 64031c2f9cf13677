"""UT-IGSP, from the package graphical-model-learning, with Gaussian tests at the level 0.001."""

import random

import conditional_independence as tests
from graphical_model_learning import unknown_target_igsp
from harness import read_regimes, serve

LEVEL = 0.001


def search(regimes, seed):
    (control, *others), (_, *targets) = regimes
    random.seed(seed)
    moments, changes = tests.partial_correlation_suffstat(control), tests.gauss_invariance_suffstat(control, others)
    dag, _ = unknown_target_igsp(
        [{"known_interventions": known} for known in targets],
        set(range(control.shape[1])),
        tests.MemoizedCI_Tester(tests.partial_correlation_test, moments, alpha=LEVEL),
        tests.MemoizedInvarianceTester(tests.gauss_invariance_test, changes, alpha=LEVEL),
    )
    return dag.arcs, []


serve(read_regimes, igsp=search)
