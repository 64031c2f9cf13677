"""The chances of a column's categories given its parents, by a table of counts or by a logistic regression."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from cgsearch.graphs.structure import Nodes
from cgsearch.models.functions import Sum
from cgsearch.models.mechanisms.groups import Design
from cgsearch.models.mechanisms.logistic import fit_logistic
from cgsearch.models.regressors.basis import Features, basis, weighted_sum
from cgsearch.models.regressors.interactions import Interaction, interacting, surface
from cgsearch.models.regressors.ridge import TUNING
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array, joint_codes
from cgsearch.support.storing import Stored

MOST_CLASSES = 12  # in a regression, rarer categories share their weights
WEIGHTS_PER_PARENT = 48  # of its curve, and of a surface, shared among the classes
PRIOR_ROWS = np.logspace(-0.5, 3, 8)[:, None]  # shared among all the cells of a table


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


class Chances(NamedTuple):
    """A table or a regression, fitted."""

    nats: float
    logits: Sum | Lookup
    chances: Array
    """Categories by cases."""


class Cases(NamedTuple):
    """The rows that count. Where all parents are categories, rows with the same ones make one case."""

    firsts: Array
    """For each case, one row of the table."""
    counts: Array
    """Categories by cases."""

    @property
    def merging(self) -> Array:
        """A regression's classes by categories: the common categories have one each, and the others share the last."""
        classes = np.minimum((-self.counts.sum(axis=1)).argsort(kind="stable").argsort(), MOST_CLASSES - 1)
        return classes == np.arange(classes.max() + 1)[:, None]


def table_evidence(counts: Array, tables: Array, cells: Array) -> Array:
    """F for each of some tables of counts, whose numbers of `cells` are given. `tables` says whose each count is.

        F = log mean over s of  Γ(s) / Γ(s + n) Π Γ(α + count) / Γ(α),    α = s / cells.

    That is BDeu (Heckerman, Geiger and Chickering 1995) with its prior's rows s learnt. Few suit a table that is
    nearly a rule, and many one of many labels.
    """
    rows, width = np.bincount(tables, counts), counts.max() + 1
    keys, repeats = np.unique(tables * width + counts, return_counts=True)
    (tables, counts), priors = np.divmod(keys, width), PRIOR_ROWS / cells
    terms = (gammaln(priors[:, tables] + counts) - gammaln(priors)[:, tables]) * repeats
    nats = np.add.reduceat(terms, np.flatnonzero(np.diff(tables, prepend=-1)), axis=1)
    return np.logaddexp.reduce(nats + gammaln(PRIOR_ROWS) - gammaln(PRIOR_ROWS + rows)) - np.log(len(PRIOR_ROWS))


def fit_table(work: Workspace, parents: Nodes, cases: Cases) -> Chances:
    """F(parents and node) - F(parents), which gives Markov-equivalent graphs one score."""
    counts, sizes = cases.counts, cases.counts.sum(axis=0)
    cells = prod(float(len(work.table.levels[parent])) for parent in parents) * np.array([1, len(counts)])
    seen = sizes[sizes > 0], counts[counts > 0]
    [nats] = np.diff(table_evidence(np.concatenate(seen), np.repeat([0, 1], list(map(len, seen))), cells))
    shares = (counts.sum(axis=1, keepdims=True) + 0.5) / (sizes.sum() + len(counts) / 2)
    chances = (counts + shares) / (sizes + 1)  # α may be far too small to predict with, where the cells are many
    combinations = work.table.values[cases.firsts][:, parents]
    return Chances(float(nats), Lookup(parents, combinations, np.log(np.hstack([chances, shares]))), chances)


def fit_regression(
    work: Workspace,
    design: Design,
    parents: Nodes,
    cases: Cases,
    running: list[Array] | None = None,
) -> Chances:
    """On each parent's line and curve, and on a surface where they interact, whatever the regressor."""
    totals, merging = cases.counts.sum(axis=1) + 1e-3, cases.merging
    classes = merging.argmax(axis=0)
    counts, within = merging @ cases.counts.astype(float), totals / (merging @ totals)[classes]
    most = WEIGHTS_PER_PARENT // len(counts)

    def fit(parts: list[Features]) -> Chances:
        blocks = [*(part.values[:, cases.firsts] for part in parts), *(running or [])]
        sizes = [*(size for part in parts for size in part.sizes), *map(len, running or [])]
        nats, weights, chances = fit_logistic(blocks, sizes, counts)
        logits = weighted_sum(parts, weights[classes, 1:], weights[classes, 0] + np.log(within))
        tuning = TUNING * sum(len(part.sizes) for part in parts[: len(parents)])
        return Chances(nats - tuning + float(totals @ np.log(within)), logits, chances[classes] * within[:, None])

    parts = [basis(work, node) if work.table.levels[node] else basis(work, node).first(most) for node in parents]
    best = fit(parts)
    if len(parents) > 1:
        left = (counts - merging @ best.chances)[1:]
        if found := [each for errors in left if (each := interacting(work, parents, errors, design.rows))]:
            nodes, strengths = zip(*found, strict=True)
            joined = Interaction(tuple(sorted(set().union(*nodes))), sum(strengths))
            return max(best, fit([*parts, surface(work, joined, most)]), key=lambda model: model.nats)
    return best
