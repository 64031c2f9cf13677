import numpy as np
import pandas as pd
import pytest

from cgsearch.studies.summary import pairs


def test_accuracy_is_weighted_and_decides_the_strongest_evidence_first():
    runs = pd.DataFrame({"evidence": [1, -9, 5, -5], "arrow_recall": [0, 1, 1, 0], "weight": [2, 1, 0.5, 0.5]})
    assert pairs.accuracy(runs) == 0.375
    assert pairs.decision_curve(runs).to_dict() == {0.25: 1, 0.5: 0.75, 1: 0.375}
    assert list(pairs.accuracy_at_rates(runs)) == [1, 0.75, 0.375, 0.375]


def test_each_choice_is_averaged_over_the_others():
    results = pd.DataFrame(
        {
            "method": list("abcd"),
            "method.orient.regressor": ["gp", "gp", "linear", "linear"],
            "method.orient.regressor.folds": 10,
            "method.orient.score": "dhsic",
            "method.orient.score.width": [np.nan, 2, np.nan, 2],
            "arrow_recall": [1, 1, 1, 0],
        }
    ).assign(data="pairs", status="ok", weight=1, evidence=1)
    [section] = pairs.sections(results)
    means = dict(zip(section.table["option"], section.table["mean"], strict=True))
    assert means == pytest.approx({"gp": 1, "linear": 0.5, "dhsic": 1, "dhsic width=2": 0.5})
    assert len(section.figure.axes[0].get_yticklabels()) == 4
