"""Errors: a Gaussian copula on the undirected edges, and a choice of marginal distributions."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular
from scipy.special import log_ndtr, ndtr, ndtri, pdtr, stdtrit

from cgsearch.graphs.structure import Structure
from cgsearch.models.simulation.mechanisms import signed_weights
from cgsearch.support.arrays import Array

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


def dependent_normals(graph: Structure, rows: int, rng: Generator) -> Array:
    """A standard normal vector for each node. Their precision matrix is zero wherever there is no undirected edge."""
    normals = rng.normal(size=(graph.size, rows))
    for families, links in graph.components(range(graph.size)):
        members = [family.node for family in families]
        precision = np.zeros((len(members), len(members)))
        a, b = np.searchsorted(members, links).T
        precision[a, b] = precision[b, a] = signed_weights(len(links), rng)
        precision += np.diag(np.abs(precision).sum(axis=1) + 0.5)  # a dominant diagonal makes it positive definite
        mixing = solve_triangular(np.linalg.cholesky(precision).T, np.eye(len(members)))
        normals[members] = mixing / np.linalg.norm(mixing, axis=1, keepdims=True) @ normals[members]
    return normals
