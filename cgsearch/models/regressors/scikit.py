"""Regressors from scikit-learn."""

from functools import cache
from sys import maxsize
from typing import Any, Self

import numpy as np
from pydantic import Field, field_serializer, model_validator
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils import all_estimators

from cgsearch.errors import UserError, unknown
from cgsearch.models.regressors.base import Regressor
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

MOST_DRAWS = 800  # rows for one tree, where the others are predicted out of bag


class RandomForest(Regressor):
    """A random forest. It takes steps and interactions in its stride, but is slow and coarse on smooth curves."""

    name = "random-forest"

    trees: int = Field(50, ge=1)
    """How many trees to grow."""
    leaf: int | None = Field(None, ge=1)
    """The fewest rows in a leaf. By default, half the square root of the number of rows that a tree draws."""
    folds: int | None = Field(None, ge=2)  # type: ignore[assignment]
    """How many folds to cross-fit on. By default none: each row is predicted by the trees that did not draw it."""

    def prepare(self, work: Workspace) -> Self:
        # A tree sees only the order of an input, and no power changes that.
        return self.model_copy(update={"transform": "none"}) if self.transform == "tukey-mse" else self

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        return self._grown(inputs, target, seed, len(target)).predict(new_inputs)

    def held_out(self, inputs: Array, target: Array, seed: int) -> Array:
        if self.folds:
            return super().held_out(inputs, target, seed)
        forest = self._grown(inputs, target, seed, min(MOST_DRAWS, (len(target) + 1) // 2))
        unseen = np.array([np.bincount(drawn, minlength=len(target)) == 0 for drawn in forest.estimators_samples_])
        single = np.ascontiguousarray(inputs, np.float32)
        guesses = np.array([tree.predict(single, check_input=False) for tree in forest.estimators_])
        return (guesses * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)

    def _grown(self, inputs: Array, target: Array, seed: int, draws: int) -> RandomForestRegressor:
        leaf = self.leaf or max(1, round(draws**0.5 / 2))
        forest = RandomForestRegressor(self.trees, min_samples_leaf=leaf, max_samples=draws, random_state=seed % 2**32)
        return forest.fit(inputs, target)


class ScikitLearn(Regressor):
    """Any scikit-learn regressor. Each fit works on a fresh copy, seeded unless it has a seed of its own."""

    name = "scikit-learn"

    estimator: Any = "HistGradientBoostingRegressor"
    """The name of one of scikit-learn's own regressors, or in Python any object with `fit` and `predict`."""
    parameters: dict[str, Any] = Field(default_factory=dict)
    """The estimator's settings."""

    @classmethod
    def wrap(cls, estimator: Any) -> Self:
        _check(estimator)
        return cls(estimator=estimator)

    def predict(self, inputs: Array, target: Array, new_inputs: Array, seed: int) -> Array:
        model = self._fresh()
        if hasattr(model, "get_params"):
            unseeded = [
                key for key, value in model.get_params().items() if key.endswith("random_state") and value is None
            ]
            model.set_params(**dict.fromkeys(unseeded, seed % 2**32))
        try:
            model.fit(inputs, target)
            return np.ravel(model.predict(new_inputs))
        except ValueError as error:
            raise UserError(f"{type(model).__name__} failed on standardised columns: {error}") from error

    def _fresh(self) -> Any:
        model = _named(self.estimator) if isinstance(self.estimator, str) else clone(self.estimator, safe=False)
        return model.set_params(**self.parameters) if self.parameters else model

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if not isinstance(self.estimator, str):
            _check(self.estimator)
        self._fresh()
        return self

    @field_serializer("estimator", when_used="json")
    def _describe(self, estimator: Any) -> str:
        return estimator.__repr__(maxsize) if type(estimator).__repr__ is BaseEstimator.__repr__ else str(estimator)


def _check(estimator: Any) -> None:
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise UserError(f"The estimator must be a name, or an object with 'fit' and 'predict', not {estimator!r}.")
    if isinstance(estimator, BaseEstimator) and is_classifier(estimator):
        raise UserError(f"{type(estimator).__name__} is a classifier. Give a regressor.")


def _named(name: str) -> Any:
    """A name is looked up and never imported, so an experiment file cannot make any other code run."""
    classes, short = _regressor_classes(), name.rpartition(".")[2] if name.startswith("sklearn.") else name
    if short not in classes:
        raise unknown("scikit-learn regressor", name, classes)
    try:
        return classes[short]()
    except TypeError:
        raise UserError(f"{short} is built from other estimators. Pass it as an object, from Python.") from None


@cache
def _regressor_classes() -> dict[str, type]:
    return dict(all_estimators("regressor"))
