"""Hidden drivers h of many columns at once: x = Λh + f(parents) + noise, with Gaussian h and noise, fitted by EM.

In a series each driver follows its own last value. This plain model only supplies draws of h; the score judges them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded, solve_banded

from cgsearch.graphs.structure import Family
from cgsearch.models.regressors.basis import coarse_basis
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array

STEPS = 20
LEAST_NOISE = 0.01  # of a column's variance
MOST_MEMORY = 0.995


class Factors(NamedTuple):
    draws: Array
    """Factors by rows, from their posterior, at unit variance."""
    information: float
    """The nats a row by which that posterior has less entropy than independent draws."""


class Errors(NamedTuple):
    """What is left of some columns by least squares on their parents."""

    values: Array
    spans: list[Array]
    """For each column, orthonormal functions of its parents."""

    @classmethod
    def of(cls, work: Workspace, families: Sequence[Family]) -> "Errors":
        values, spans = [], []
        for node, parents in families:
            functions = np.vstack([np.empty((0, work.table.rows)), *(coarse_basis(work, each) for each in parents)])
            sizes, axes = np.linalg.eigh(functions @ functions.T)
            spans.append((axes[:, sizes > 1e-3] / np.sqrt(sizes[sizes > 1e-3])).T @ functions)
            column = coarse_basis(work, node)[0]
            values.append(column - spans[-1] @ column @ spans[-1])
        return cls(np.array(values), spans)

    def gains(self) -> Array:
        """The nats a row that 0, 1, 2, ... principal components gain (Tipping and Bishop 1999)."""
        spectrum = np.maximum(self.principal_axes()[0], LEAST_NOISE)
        rests = np.arange(len(spectrum), 0, -1)
        return -(np.r_[0, np.log(spectrum).cumsum()[:-1]] + rests * np.log(spectrum[::-1].cumsum()[::-1] / rests)) / 2

    def principal_axes(self) -> tuple[Array, Array]:
        units = self.values / (np.linalg.norm(self.values, axis=1, keepdims=True) + 1e-9)
        spectrum, axes = np.linalg.eigh(units @ units.T)
        return spectrum[::-1], axes[:, ::-1].T @ units


def fit_factors(work: Workspace, errors: Errors, count: int) -> Factors:
    """Stochastic EM from the principal components, with one and the same noise in the draws of every step."""
    timeline, rows = work.table.timeline, work.table.rows
    order = timeline.moments.argsort() if timeline else np.arange(rows)
    follows = timeline.earlier(1)[order][1:] >= 0 if timeline else np.zeros(rows - 1, bool)
    values, spans = errors.values[:, order], [span[:, order] for span in errors.spans]
    probe, jitter = (rng := np.random.default_rng(0)).standard_normal(rows), rng.standard_normal((count, rows))
    jitter -= np.linalg.lstsq(values.T, jitter.T)[0].T @ values  # so that its luck favours no graph

    def signed(draws: Array) -> Array:
        """An eigenvector's sign would depend on the columns' order."""
        return draws * np.where(draws @ probe < 0, -1, 1)[:, None]

    draws = signed(errors.principal_axes()[1][:count, order])
    loadings, noises, left = np.empty((len(values), count)), np.empty(len(values)), values.copy()
    for _ in range(STEPS):
        draws = signed(_uncorrelated(draws, follows))
        for place, (own, span) in enumerate(zip(values, spans, strict=True)):
            free = draws - draws @ span.T @ span
            loadings[place] = np.linalg.solve(free @ free.T + np.eye(count), free @ own)
            noise = own - loadings[place] @ free
            noises[place], left[place] = (
                max(noise.var(), LEAST_NOISE * own.var(), 1e-9),
                noise + loadings[place] @ draws,
            )
        memory = ((draws[:, 1:] * draws[:, :-1]) @ follows / (follows.sum() + 1)).clip(0, MOST_MEMORY)
        root = cholesky_banded(_precision(loadings.T / noises @ loadings, np.outer(follows, memory)))
        means = cho_solve_banded((root, False), (left.T / noises @ loadings).ravel())
        draws = (means + solve_banded((0, count), root, jitter.T.ravel())).reshape(rows, count).T
    information = np.log(root[-1]).sum() / rows + np.log(draws.std(axis=1)).sum()
    return Factors((draws / draws.std(axis=1, keepdims=True))[:, order.argsort()], float(information))


def _uncorrelated(draws: Array, follows: Array) -> Array:
    """At unit variance, and turned so that none predicts another's next value."""
    draws = draws - draws.mean(axis=1, keepdims=True)
    draws = np.linalg.solve(np.linalg.cholesky(draws @ draws.T / draws.shape[1] + 1e-12 * np.eye(len(draws))), draws)
    lagged = draws[:, 1:] * follows @ draws[:, :-1].T
    return np.linalg.eigh(lagged + lagged.T)[1].T @ draws


def _precision(seen: Array, memories: Array) -> Array:
    """The upper bands of the posterior precision of all draws, step by step, where hₜ = ρ hₜ₋₁ + √(1 - ρ²) e.

    `seen` is what one row's columns add to it, and `memories` has ρ for each later row and factor.
    """
    count, rows, fresh = len(seen), len(memories) + 1, 1 / (1 - memories**2)
    bands = np.zeros((count + 1, rows, count))
    for offset in range(count):
        bands[count - offset, :, offset:] = seen.diagonal(offset)
    bands[count] += 1
    bands[count, 1:] += fresh - 1
    bands[count, :-1] += fresh - 1
    bands[0, 1:] = -memories * fresh
    return bands.reshape(count + 1, -1)
