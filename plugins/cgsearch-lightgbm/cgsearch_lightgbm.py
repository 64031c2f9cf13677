"""Gradient-boosted trees as a regressor: `cgsearch learn DATA --regressor lightgbm`."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import cgsearch


class LightGbm(cgsearch.Regressor):
    """Gradient-boosted trees, cross-fitted. They suit thresholds and interactions in large tables."""

    name = "lightgbm"

    trees: PositiveInt = 60
    """How many trees to add."""
    depth: PositiveInt = 3
    """The depth of each tree."""
    learning_rate: PositiveFloat = 0.1
    """The weight of each tree."""

    def predict(self, inputs: np.ndarray, target: np.ndarray, new_inputs: np.ndarray, seed: int) -> np.ndarray:
        import lightgbm  # here, since every run of cgsearch imports this module

        settings = {"max_depth": self.depth, "num_leaves": 2**self.depth, "learning_rate": self.learning_rate}
        repeatable = {"seed": seed, "deterministic": True, "force_row_wise": True, "num_threads": 1, "verbosity": -1}
        model = lightgbm.train(settings | repeatable, lightgbm.Dataset(inputs, target), self.trees)
        return np.asarray(model.predict(new_inputs, num_threads=1))


@cgsearch.hookimpl
def cgsearch_regressors() -> dict[str, type]:
    return {"lightgbm": LightGbm}
