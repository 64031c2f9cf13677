"""Each edge's signed size."""

import numpy as np
import pandas as pd
import pytest

import cgsearch


def test_sizes_are_standardised_slopes_and_correlations_and_a_turn_is_marked(tmp_path):
    a, b, c, shared, *noise = np.random.default_rng(0).normal(size=(7, 1000))
    c = np.tanh(c) * 2
    y, z = 100 * (a - 2 * b + shared + noise[0]), c**2 - shared + noise[1]
    knowledge = {"required": ["a -> y", "b -> y", "c -> z", "y -- z"]}
    result = cgsearch.learn(pd.DataFrame({"a": a, "b": b, "c": c, "y": y, "z": z}), knowledge=knowledge)
    edges = result.edges.set_index("source")
    assert edges["size"][["a", "b", "y"]].tolist() == pytest.approx([7**-0.5, -2 * 7**-0.5, -0.5], abs=0.08)
    assert abs(edges["size"]["c"]) == pytest.approx((c**2).std() / z.std(), abs=0.06)
    assert edges["monotone"].to_dict() == {"a": True, "b": True, "c": False, "y": True}
    for name in "graph.svg", "report.html":
        result.save(tmp_path / name)
    for text in str(result), *(file.read_text() for file in tmp_path.iterdir()):
        assert f"{edges['size']['a']:+.2f}" in text and f" {abs(edges['size']['c']):.2f}" in text
