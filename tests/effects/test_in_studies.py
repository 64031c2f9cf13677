"""True effects from the simulator, effects in experiments, and effects in a series."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.signal import lfilter

import cgsearch
from cgsearch.cli import main
from cgsearch.models.simulation import Simulation
from cgsearch.models.simulation.sampling import draw_world
from cgsearch.studies.effects import random_question


@pytest.mark.parametrize("seed", range(3))
def test_the_true_effect_of_a_linear_world_is_a_slope_given_the_parents(seed):
    settings = Simulation(rows=50_000, nodes=5, arrows=1.5, mechanism="linear")
    asked, (data, truth) = random_question(settings, seed, "number"), draw_world(settings, seed)[0]
    inputs = [asked.treatment, *(cause for cause, effect in truth.directed if effect == asked.treatment)]
    slope = np.linalg.lstsq(data[inputs], data[asked.outcome])[0][0]
    assert asked.true == pytest.approx(slope * (asked.values["to"] - asked.values["from"]), abs=0.03)


def test_a_case_that_is_given_its_own_value_stays_as_it_is():
    settings = Simulation(rows=200, arrows=2, mechanism="mixed", noise="heteroscedastic", categorical=0.3, hidden=1)
    world = draw_world(settings, 0)[1]
    for node in range(10):
        changed = world.had(node, 7)
        assert changed[7] == pytest.approx(world.values[7])
        assert not np.allclose(changed, world.values)


def test_an_experiment_judges_effects(tmp_path):
    t, noise = np.random.default_rng(0).normal(size=(2, 300))
    pd.DataFrame({"t": t, "y": 2 * t + noise}).to_csv(tmp_path / "line.csv", index=False)
    (tmp_path / "study.yaml").write_text(
        """
        data:
          - {effect: number, simulate: {nodes: 3, rows: 500}}
          - {file: line.csv, effect: {treatment: t, outcome: y, values: {from: 0, to: 1}, is: 5}}
        seeds: 1
        metrics: [effect_error]
        """
    )
    CliRunner().invoke(main, ["run", str(tmp_path / "study.yaml"), "--out", str(tmp_path / "out")])
    results = pd.read_csv(tmp_path / "out" / "results.csv")
    assert results["effect_error"].tolist() == pytest.approx([0, 3], abs=0.25)
    assert results["effect_covered"].tolist() == [1, 0]


def test_a_series_gives_the_response_over_the_following_steps():
    push, *noise = np.random.default_rng(0).normal(size=(3, 1500))
    t = lfilter([1], [1, -0.5], push)
    y = np.roll(t, 1) + noise[0]
    answer = cgsearch.effect(pd.DataFrame({"day": range(1500), "t": t, "y": y}), "t", "y", (0, 1), time="day")
    assert [each.estimate for each in [answer, *answer.steps[:3]]] == pytest.approx([0, 1, 0.5, 0.25], abs=0.2)
    assert "t (lag 1)" in answer.adjusted_for
