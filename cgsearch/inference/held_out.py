"""The errors of rows that a fit has not seen."""

from typing import NamedTuple

import numpy as np

from cgsearch.graphs.structure import Family, Nodes, Structure, reach
from cgsearch.models.regressors.base import Fit
from cgsearch.models.regressors.ridge import Ridge
from cgsearch.models.regressors.sparse_gp import SparseGp
from cgsearch.models.workspace import Workspace
from cgsearch.scores.evidence.categories import explain_categories
from cgsearch.scores.evidence.density import log_likelihood
from cgsearch.scores.evidence.targets import NOISE_FLOOR, targets
from cgsearch.support.arrays import Array, normal_scores, tame

TAIL = 0.02
REFITS = 4


def leave_one_out(features: Array, ridge: Ridge, target: Array) -> tuple[Array, Array]:
    """Each row's error e / (1 - h) under a fit to all other rows, for h its leverage; and 1 - h."""
    kept = np.maximum(1 - 1 / len(target) - np.square(ridge.inverse @ features).sum(axis=0), 1e-9)
    return (target - ridge.weights @ features) / kept, kept


class HeldOut(SparseGp):
    """Leave-one-out errors, brought to equal variance: a row far from the others is harder to predict."""

    def smooth_parents(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        features, ridge = self.solve(work, target, parents)
        errors, kept = leave_one_out(features, ridge, target)
        return Fit(errors * np.sqrt(kept), ridge.cost)


class Errors(NamedTuple):
    values: Array
    logged: bool
    """Whether they are errors of the column's logarithm."""
    controls: Nodes
    """The ancestors whose errors were held fixed in the fit."""


def graph_errors(work: Workspace, graph: Structure, ancestors: list[set[int]]) -> list[Errors]:
    """Each node's errors. Where they depend on an ancestor's, as at a bow, the fit holds the ancestor's fixed."""
    found: dict[int, Errors] = {}
    for node in sorted(range(graph.size), key=lambda node: len(ancestors[node])):
        controls = tuple(sorted(ancestors[node] & reach([node], graph.neighbours) & found.keys()))
        held = np.array([normal_scores(found[control].values) for control in controls]) if controls else None
        found[node] = Errors(*_family_errors(work, graph.family(node), held), controls)
    return [found[node] for node in range(graph.size)]


def clip_tails(values: Array, share: float = TAIL) -> Array:
    ordered, tail = np.sort(values), int(share * len(values))
    return values.clip(ordered[tail], ordered[-1 - tail])


def _family_errors(work: Workspace, family: Family, controls: Array | None) -> tuple[Array, bool]:
    """A category's errors are randomised quantile residuals. A positive, skewed column may fit better in logs."""
    if work.table.levels[family.node]:
        return explain_categories(work, family).errors, False
    column = work.table.column(family.node)
    blur = NOISE_FLOOR * np.random.default_rng(family.node).standard_normal(len(column))  # or rounding would be tested

    def fit(values: Array) -> Fit:
        values = tame(values)
        return _robust_fit(work, values + blur * (clip_tails(values).std() or 1.0), family.parents, controls)

    plain = fit(column)
    if family.parents and column.min() > 0 and len(targets(work, family.node)) > 1:
        logged = fit(np.log(column))
        gain = log_likelihood(logged.errors) - logged.cost - np.log(column).sum()
        if gain > log_likelihood(plain.errors) - plain.cost:
            return logged.errors, True
    return plain.errors, False


def _robust_fit(work: Workspace, target: Array, parents: Nodes, controls: Array | None) -> Fit:
    """If a few rows hold much of the squared error, pull them in and fit again: they would bend the fit for all."""
    errors, cost = _regress(work, target, parents, controls)
    wild = parents and clip_tails(errors).var() < 0.6 * errors.var()
    for _ in range(REFITS if wild else 0):
        excess = errors - clip_tails(errors, 5 * TAIL)
        errors, cost = _regress(work, target - excess, parents, controls)
        errors = errors + excess
    return Fit(errors, cost)


def _regress(work: Workspace, target: Array, parents: Nodes, controls: Array | None) -> Fit:
    """Fit target = f(parents) + βᵀcontrols + noise, and leave βᵀcontrols in the errors.

    β comes from regressing what the parents leave of the target on what they leave of the controls (Robinson, 1988).
    """
    fit = work.regress(target, parents)
    if controls is None:
        return fit
    left = np.array([work.regress(control, parents).errors for control in controls])
    shared = np.linalg.solve(left @ left.T + np.eye(len(left)), left @ fit.errors) @ controls
    errors, cost = work.regress(target - shared, parents)
    return Fit(errors + shared, cost)
