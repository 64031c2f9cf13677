"""Random functions of a node's parents. Each takes standardised columns and returns one column."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from cgsearch.support.arrays import Array, standardise

WAVES = 100
HIDDEN_UNITS = 20
BLOCK_ROWS = 4096

Scale = Callable[[Array], Array]


class Scaler:
    """Standardises, and notes each centre and spread in a list. Given a full list, it uses those in turn instead."""

    def __init__(self, scalings: list[tuple[Array, Array]]) -> None:
        self.scalings, self.known = scalings, iter(list(scalings))

    def __call__(self, values: Array) -> Array:
        if not (scaling := next(self.known, None)):
            spread = (values - values.mean(axis=0)).std(axis=0)
            self.scalings.append(scaling := (values.mean(axis=0), np.where(spread > 0, spread, 1.0)))
        return (values - scaling[0]) / scaling[1]


def signed_weights(shape: int | tuple[int, ...], rng: Generator) -> Array:
    """Uniform on ±[0.5, 1], so that no edge of the truth is too weak to matter."""
    return rng.uniform(0.5, 1, shape) * rng.choice([-1, 1], shape)


def linear(inputs: Array, rng: Generator, scale: Scale = standardise) -> Array:
    return inputs @ signed_weights(inputs.shape[1], rng)


def additive(inputs: Array, rng: Generator, scale: Scale = standardise) -> Array:
    """A weighted sum of one standardised Gaussian-process draw for each parent."""
    return linear(scale(np.column_stack([gp(column[:, None], rng) for column in inputs.T])), rng)


def gp(inputs: Array, rng: Generator, scale: Scale = standardise) -> Array:
    """A draw from the Gaussian process with kernel exp(-|x - x'|² / 2), by random Fourier features."""
    frequencies = rng.normal(size=(inputs.shape[1], WAVES))
    return _layer(inputs, frequencies, rng.uniform(0, 2 * np.pi, WAVES), np.cos, rng.normal(size=WAVES))


def neural(inputs: Array, rng: Generator, scale: Scale = standardise) -> Array:
    """A network with one hidden layer of tanh units and standard normal weights."""
    weights = rng.normal(size=(inputs.shape[1], HIDDEN_UNITS))
    return _layer(inputs, weights, rng.normal(size=HIDDEN_UNITS), np.tanh, rng.normal(size=HIDDEN_UNITS))


def _layer(inputs: Array, weights: Array, offsets: Array, unit: Callable[[Array], Array], outputs: Array) -> Array:
    """unit(inputs · weights + offsets) · outputs, in blocks of rows and in single precision, which is much faster."""
    blocks = np.split(inputs, range(BLOCK_ROWS, len(inputs), BLOCK_ROWS))
    return np.concatenate([unit((block @ weights + offsets).astype(np.float32)) @ outputs for block in blocks])


MECHANISMS = {"linear": linear, "additive": additive, "gp": gp, "neural": neural}
