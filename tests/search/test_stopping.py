"""Whenever time runs out, a search still gives a result that can be shown and saved."""

from itertools import count

import numpy as np
import pytest

import cgsearch
from cgsearch.search import engine


def dosed():
    """A seen cause of a hidden one."""
    dose, *noises = np.random.default_rng(0).normal(size=(7, 400))
    hidden = np.tanh(2 * dose) + noises[0] / 2
    return {"dose": dose} | {name: hidden + noise / 2 for name, noise in zip("abcde", noises[1:], strict=True)}


def simulated(**settings):
    return cgsearch.simulate(rows=300, nodes=4, **settings)[0]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (dosed(), {}),
        (simulated(blanks=0.1), {}),
        (simulated(lags=1), {}),
        (simulated(regimes=2), {"regime": "regime"}),
        (simulated(group_size=5), {}),
    ],
    ids=["hidden cause", "blanks", "series", "regimes", "groups"],
)
def test_a_search_may_stop_at_any_point(data, options, monkeypatch, tmp_path):
    def stopped_after(looks):
        clock = count()
        monkeypatch.setattr(engine, "monotonic", lambda: 0.0 if next(clock) < looks else 1e18)
        return cgsearch.learn(data, time_limit=1e6, workers=1, **options), next(clock)

    whole, looks = stopped_after(np.inf)
    assert whole.record.finished
    for share in 0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.98:
        result, _ = stopped_after(share * looks)
        assert not result.record.finished and not result.edges.decided.any() and "finish" in str(result)
        result.save(tmp_path / "result.html")
        result.save(tmp_path / "result.json")
        assert cgsearch.load(tmp_path / "result.json").graph == result.graph
