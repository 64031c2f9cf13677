"""Whatever small table is accepted gives finite figures, without a warning from numpy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings, strategies as st

import cgsearch

RECORDINGS = {
    "plain": lambda values: values,
    "yes or no": lambda values: values > 0,
    "three values": lambda values: 1.5 * np.digitize(values, [-0.5, 0.5]),
    "one rare value": lambda values: 3.7 * (values == values.max()),
    "mostly zeros": lambda values: np.exp(values) * (values > np.quantile(values, 0.95)),
    "labels": lambda values: [f"label {code}" for code in np.digitize(values, np.linspace(-2, 2, 7))],
    "huge": lambda values: 1e250 * values,
    "tiny": lambda values: 1e-250 * values,
    "far from zero": lambda values: 1e12 + values,
    "a wild cell": lambda values: np.r_[values[:-1], 1e40],
    "skewed": lambda values: np.exp(8 * values),
    "clipped": lambda values: values.clip(-0.3, 0.3),
    "two tight clusters": lambda values: np.sign(values) + 1e-11 * values,
    "half blank": lambda values: np.where(np.arange(len(values)) % 2, np.nan, values),
}
DESIGNS = {"none": {}, "regimes": {"regime": "key"}, "groups": {"groups": "key"}, "series": {"time": "key", "lags": 1}}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=30)
@given(
    recordings=st.lists(st.sampled_from(list(RECORDINGS)), min_size=2, max_size=4),
    rows=st.sampled_from([8, 20, 150]),
    noise=st.sampled_from([0.5, 1e-6, 0]),
    design=st.sampled_from(list(DESIGNS)),
    seed=st.integers(0, 999),
)
@example(recordings=["plain", "half blank"], rows=150, noise=0.5, design="series", seed=0)
def test_learning_fitting_and_sampling_stay_finite(recordings, rows, noise, design, seed):
    rng, steps = np.random.default_rng(seed), np.arange(rows)
    cause = rng.normal(size=rows)
    data = pd.DataFrame(
        {f"x{k}": RECORDINGS[name](cause + noise * rng.normal(size=rows)) for k, name in enumerate(recordings)}
    )
    if design != "none":
        data["key"] = {"regimes": steps % 3 == 0, "groups": steps // 4, "series": steps}[design]
    try:
        result = cgsearch.learn(data, workers=1, **DESIGNS[design])
    except cgsearch.UserError as error:
        assume("a graph needs at least" not in str(error))
        raise
    assert np.isfinite(result.score) and result.probabilities.probability.between(0, 1).all()
    *parents, child = (name for name, kind in result.record.column_types.items() if kind != "constant")
    graph = cgsearch.Graph([*parents, child], [(parent, child) for parent in parents], [])
    for model in result.model, cgsearch.fit(data, graph, **DESIGNS[design]):
        drawn = model.sample(20)
        assert drawn.notna().all(axis=None) and np.isfinite(drawn.select_dtypes("number")).all(axis=None)
        assert np.isfinite(model.log_likelihood(data.head(4))).all()


def test_values_that_differ_by_the_rounding_of_floats_are_ties():
    rng = np.random.default_rng(0)
    cause, offsets = rng.normal(size=300), rng.integers(0, 50, 300)
    clean = pd.DataFrame({"x": cause, "y": (np.tanh(cause) + 0.3 * rng.normal(size=300)).round(1) + 5})
    computed = clean.assign(y=clean.y + offsets - offsets)
    assert computed.y.nunique() > clean.y.nunique()
    assert cgsearch.evaluate(computed, "x -> y") == pytest.approx(cgsearch.evaluate(clean, "x -> y"))
