"""The mechanism of a categorical column: a logistic regression or, on categories alone, a table of chances."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.functions import Sum
from cgsearch.models.mechanisms.base import Fitted, at_levels
from cgsearch.models.mechanisms.groups import Design, design_of, running_surprises
from cgsearch.models.mechanisms.logistic import fit_logistic, log_chances
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, Features, basis, principal_axes, weighted_sum
from cgsearch.models.regressors.interactions import interacting, surface
from cgsearch.models.regressors.ridge import TUNING
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array, joint_codes
from cgsearch.support.storing import Stored
from cgsearch.tables.table import Rows, Table

MOST_CLASSES = 12  # in a regression, rarer categories share their weights
WEIGHTS_PER_PARENT = 48  # of its curve, and of a surface, shared among the classes
MOST_WEIGHTS = 100  # of a regression that is tried beside a table, on three parents or more
PRIOR_ROWS = 6.0  # shared among all the cells of a table


@dataclass(frozen=True, eq=False)
class Lookup:
    """Log chances for each combination of some categories that was seen, and last for all others."""

    nodes: Nodes
    combinations: Stored
    logits: Stored

    def __call__(self, rows: Array) -> Array:
        if not self.nodes:
            return self.logits[:, :1].repeat(len(rows), axis=1)
        codes = joint_codes(np.vstack([self.combinations, rows[:, self.nodes]]).T)
        places = np.full(codes.max() + 1, -1)
        places[codes[: len(self.combinations)]] = np.arange(len(self.combinations))
        return self.logits[:, places[codes[len(self.combinations) :]]]


@dataclass(frozen=True, eq=False)
class Categorical:
    """The categories lie side by side along the noise, each as wide as its chance."""

    node: int
    logits: Sum | Lookup

    def chances(self, rows: Array) -> Array:
        return np.exp(log_chances(self.logits(rows)))

    def value(self, rows: Array, noise: Array) -> Array:
        return (self.chances(rows).cumsum(axis=0)[:-1] < ndtr(noise)).sum(axis=0).astype(float)

    def noise(self, rows: Array) -> Normals:
        return _normals(self.chances(rows), rows[:, self.node].astype(np.intp), np.arange(len(rows)))

    def log_unit(self, rows: Array) -> float:
        return 0.0


class _Model(NamedTuple):
    nats: float
    logits: Sum | Lookup
    chances: Array
    """Categories by cases."""


class _Cases(NamedTuple):
    """The rows that count. Where all parents are categories, rows with the same ones make one case."""

    of_rows: Array
    firsts: Array
    """For each case, one row of the table."""
    counts: Array
    """Categories by cases."""


def fit_categories(work: Workspace, family: Family) -> Fitted:
    table, design, (node, parents) = work.table, design_of(work, family.node), family
    work.cache.counts["fits"] += bool(parents)
    rows = np.arange(table.rows)[design.rows]
    codes, levels = table.column(node)[rows].astype(np.intp), len(table.levels[node])
    tabular = all(table.levels[parent] for parent in parents) and not design.groupings
    places = cases_of(table, parents, design.rows) if tabular else np.arange(len(rows))
    firsts = np.empty(places.max() + 1, np.intp)
    firsts[places] = rows
    cases = _Cases(
        places, firsts, np.bincount(codes * len(firsts) + places, minlength=levels * len(firsts)).reshape(levels, -1)
    )

    models = [_table(work, parents, cases)] if tabular else []
    features = 1 + sum(len(table.levels[parent]) - 1 for parent in parents)
    if not tabular or (len(parents) > 2 and features * (levels - 1) <= MOST_WEIGHTS):
        models.append(_regression(work, design, parents, cases, interactions=not tabular))
    best = own = max(models, key=lambda model: model.nats)
    if running := [f for grouping in design.groupings for f in running_surprises(grouping, cases.counts, best.chances)]:
        own = _regression(work, design, parents, cases, interactions=True, running=running)

    # Rows of one case and category have the same noise.
    pairs, same = np.flatnonzero(cases.counts), ((cases.counts.ravel() > 0).cumsum() - 1)[codes * len(firsts) + places]
    normals, plain = (_normals(model.chances, *np.divmod(pairs, len(firsts))) for model in (own, best))
    scores = at_levels(table, node, normals.means[same], plain.means[same] if running else normals.means[same])
    sharpness = float(normals.information[same].mean())
    surprises = (
        _surprises(own.chances, cases.counts).take(same, axis=1) if levels > 2 and len(rows) == table.rows else None
    )
    bounds = normals.bounds.astype(np.float32)[:, same]
    return Fitted(own.nats, Categorical(node, best.logits), bounds, sharpness, scores, not tabular, surprises=surprises)


def cases_of(table: Table, nodes: Nodes, rows: Rows) -> Array:
    """For each of these rows, the rank of its categories among the combinations that occur."""
    places = np.zeros(len(table.values[rows, 0]), np.intp)
    for node in nodes:
        places = places * len(table.levels[node]) + table.column(node)[rows].astype(np.intp)
        if node == nodes[-1] or places.max() > len(places):
            places = ((np.bincount(places) > 0).cumsum() - 1)[places]
    return places


def _table(work: Workspace, parents: Nodes, cases: _Cases) -> _Model:
    """BDeu (Heckerman, Geiger and Chickering 1995), which gives Markov-equivalent graphs one score:

    Σ log Γ(Kα) - log Γ(Kα + n) + Σ log Γ(α + count) - log Γ(α),    over the cases and their K categories.
    """
    counts, sizes = cases.counts, cases.counts.sum(axis=0)
    prior = PRIOR_ROWS / len(counts) / prod(float(len(work.table.levels[parent])) for parent in parents)
    nats = (gammaln(prior + counts[counts > 0]) - gammaln(prior)).sum()
    nats += (gammaln(len(counts) * prior) - gammaln(len(counts) * prior + sizes)).sum()
    shares = (counts.sum(axis=1, keepdims=True) + 0.5) / (sizes.sum() + len(counts) / 2)
    chances = (counts + shares) / (sizes + 1)  # α is far too small to predict with, where the cells are many
    combinations = work.table.values[cases.firsts][:, parents]
    return _Model(float(nats), Lookup(parents, combinations, np.log(np.hstack([chances, shares]))), chances)


def _regression(
    work: Workspace,
    design: Design,
    parents: Nodes,
    cases: _Cases,
    interactions: bool,
    running: list[Array] | None = None,
) -> _Model:
    """On each parent's line and curve, and on a surface where they interact, whatever the regressor."""
    totals = cases.counts.sum(axis=1) + 1e-3
    classes = np.minimum((-totals).argsort(kind="stable").argsort(), MOST_CLASSES - 1)
    merging = classes == np.arange(classes.max() + 1)[:, None]
    counts, within = merging @ cases.counts.astype(float), totals / (merging @ totals)[classes]
    most = WEIGHTS_PER_PARENT // len(counts)

    def fit(parts: list[Features]) -> _Model:
        blocks = [*(part.values[:, cases.firsts] for part in parts), *(running or [])]
        sizes = [*(size for part in parts for size in part.sizes), *map(len, running or [])]
        nats, weights, chances = fit_logistic(blocks, sizes, counts)
        logits = weighted_sum(parts, weights[classes, 1:], weights[classes, 0] + np.log(within))
        return _Model(
            nats - TUNING * sum(len(part.sizes) for part in parts[: len(parents)]) + float(totals @ np.log(within)),
            logits,
            chances[classes] * within[:, None],
        )

    parts = [
        basis(work, parent) if work.table.levels[parent] else basis(work, parent).first(most) for parent in parents
    ]
    best = fit(parts)
    if interactions and len(parents) > 1:
        left = (counts - merging @ best.chances)[1:]
        if joined := {node for errors in left for node in interacting(work, parents, errors, design.rows)}:
            return max(best, fit([*parts, surface(work, tuple(sorted(joined)), most)]), key=lambda model: model.nats)
    return best


def _normals(chances: Array, codes: Array, cases: Array) -> Normals:
    through = chances.cumsum(axis=0)[codes, cases]
    return Normals.between(ndtri(np.array([through - chances[codes, cases], through]).clip(1e-15, 1 - 1e-15)))


def _surprises(chances: Array, counts: Array) -> Array:
    """In each cell that has rows, the commonest categories' indicators less their chances, uncorrelated and scaled."""
    common, (codes, cases) = (-counts.sum(axis=1)).argsort(kind="stable")[: COARSE_FUNCTIONS + 1], counts.nonzero()
    surprises, shares = (codes == common[:, None]) - chances[common][:, cases], counts[codes, cases] / counts.sum()
    surprises = principal_axes(surprises * np.sqrt(shares * len(shares)), COARSE_FUNCTIONS) @ surprises
    return (surprises / np.sqrt(np.square(surprises) @ shares)[:, None]).astype(np.float32)
