"""The mechanism of a categorical column: a logistic regression or, on categories alone, a table of chances."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from cgsearch.graphs.structure import Family, Nodes
from cgsearch.models.functions import Sum
from cgsearch.models.mechanisms.base import Fitted, Mechanism, at_levels
from cgsearch.models.mechanisms.chances import Cases, Lookup, fit_regression, fit_table
from cgsearch.models.mechanisms.groups import design_of, running_surprises
from cgsearch.models.mechanisms.logistic import log_chances
from cgsearch.models.mechanisms.normals import Normals
from cgsearch.models.regressors.basis import COARSE_FUNCTIONS, principal_axes
from cgsearch.models.workspace import Workspace
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Rows, Table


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


def fit_categories(work: Workspace, family: Family) -> tuple[Mechanism, Fitted]:
    node, parents = family
    table, design = work.table, design_of(work, node)
    work.cache.counts["fits"] += bool(parents)
    rows = np.arange(table.rows)[design.rows]
    codes, levels = table.column(node)[rows].astype(np.intp), len(table.levels[node])
    tabular = all(table.levels[parent] for parent in parents) and not design.groupings
    places = cases_of(table, parents, design.rows) if tabular else np.arange(len(rows))
    firsts = np.empty(places.max() + 1, np.intp)
    firsts[places] = rows
    cells = codes * len(firsts) + places
    cases = Cases(firsts, np.bincount(cells, minlength=levels * len(firsts)).reshape(levels, -1))

    best = own = fit_table(work, parents, cases) if tabular else fit_regression(work, design, parents, cases)
    if design.groupings:
        seen, expected = cases.merging @ cases.counts, cases.merging @ best.chances
        running = [block for grouping in design.groupings for block in running_surprises(grouping, seen, expected)]
        own = fit_regression(work, design, parents, cases, running)

    # Rows of one case and category have the same noise.
    same = ((cases.counts.ravel() > 0).cumsum() - 1)[cells]
    normals, plain = (_normals(model.chances, *cases.counts.nonzero()) for model in (own, best))
    scores = at_levels(table, node, normals.means[same], normals.means[same] if own is best else plain.means[same])
    sharpness = float(normals.information[same].mean())
    surprises = None
    if levels > 2 and len(rows) == table.rows:
        surprises = _surprises(own.chances, cases.counts).take(same, axis=1)
    bounds = normals.bounds.astype(np.float32)[:, same]
    mechanism = Categorical(node, best.logits)
    return mechanism, Fitted(own.nats, bounds, sharpness, scores, curved=not tabular, surprises=surprises)


def cases_of(table: Table, nodes: Nodes, rows: Rows) -> Array:
    """For each of these rows, the rank of its categories among the combinations that occur."""
    places = np.zeros(len(table.values[rows, 0]), np.intp)
    for node in nodes:
        places = places * len(table.levels[node]) + table.column(node)[rows].astype(np.intp)
        if node == nodes[-1] or places.max() > len(places):
            places = ((np.bincount(places) > 0).cumsum() - 1)[places]
    return places


def _normals(chances: Array, codes: Array, cases: Array) -> Normals:
    through = chances.cumsum(axis=0)[codes, cases]
    return Normals.between(ndtri(np.array([through - chances[codes, cases], through]).clip(1e-15, 1 - 1e-15)))


def _surprises(chances: Array, counts: Array) -> Array:
    """In each cell that has rows, the commonest categories' indicators less their chances, uncorrelated and scaled."""
    common = (-counts.sum(axis=1)).argsort(kind="stable")[: COARSE_FUNCTIONS + 1]
    codes, cases = counts.nonzero()
    surprises = (codes == common[:, None]) - chances[common][:, cases]
    shares = counts[codes, cases] / counts.sum()
    surprises = principal_axes(surprises * np.sqrt(shares * len(shares)), COARSE_FUNCTIONS) @ surprises
    return (surprises / np.sqrt(np.square(surprises) @ shares)[:, None]).astype(np.float32)
