"""Errors: a Gaussian copula on the undirected edges, and a choice of marginal distributions."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular
from scipy.special import log_ndtr, ndtr, ndtri, pdtr, stdtrit

from cgsearch.graphs.structure import Structure
from cgsearch.models.simulation.mechanisms import gp, signed_weights
from cgsearch.support.arrays import Array, standardise

# Rising functions of a standard normal variable.
MARGINALS: dict[str, Callable[[Array], Array]] = {
    "gaussian": lambda z: z,
    "heteroscedastic": lambda z: z,  # its scale is set later, by the parents
    "uniform": ndtr,
    "skewed": lambda z: -log_ndtr(-z),  # exponential
    "heavy-tailed": lambda z: stdtrit(3, ndtr(z)),
    "counts": lambda z: np.searchsorted(pdtr(np.arange(30), 1.5), ndtr(z)),  # Poisson
    "spiked": lambda z: np.expm1(np.maximum(z - ndtri(0.7), 0)),  # 70% zeros
    "cauchy": lambda z: np.tan(np.pi * (ndtr(z) - 0.5)),
}
MIXED = ("gaussian", "uniform", "skewed", "heavy-tailed")


def noise_scale(rng: Generator) -> float:
    """Beside a signal of unit variance, so parents explain 61% to 86% of a node's variance."""
    return rng.uniform(0.4, 0.8)


def hidden_input(normal: Array, kind: str, rng: Generator) -> Array:
    """What one column receives from a hidden cause, given the standard normal variable behind that cause."""
    if kind == "populations":
        return standardise(rng.normal(size=3)[np.digitize(normal, ndtri([1 / 3, 2 / 3]))])
    if kind == "gaussian":
        return normal
    return standardise(gp(normal[:, None], rng) if kind == "curved" else MARGINALS[kind](normal))


def dependent_normals(graph: Structure, rows: int, strength: float, rng: Generator) -> Array:
    """A standard normal vector for each node. Their precision matrix is zero wherever there is no undirected edge."""
    normals = rng.normal(size=(graph.size, rows))
    for families, links in graph.components(range(graph.size)):
        members = [family.node for family in families]
        precision = np.zeros((len(members), len(members)))
        a, b = np.searchsorted(members, links).T
        precision[a, b] = precision[b, a] = signed_weights(len(links), rng)
        # A dominant diagonal makes it positive definite.
        precision += np.diag(np.abs(precision).sum(axis=1) + 0.5 / strength)
        mixing = solve_triangular(np.linalg.cholesky(precision).T, np.eye(len(members)))
        normals[members] = mixing / np.linalg.norm(mixing, axis=1, keepdims=True) @ normals[members]
    return normals
