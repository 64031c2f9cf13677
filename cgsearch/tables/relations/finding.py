"""Finds columns that fix one another exactly, or to rounding. No data can orient the edges among them.

Found are sums (`c = a + 2 b`), products and powers (`c = a / b²`), logarithms (`c = log a`) and recodings.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, log

import numpy as np
from scipy.special import gammaln

from cgsearch.graphs.structure import Nodes, Structure
from cgsearch.support.arrays import Array, count_distinct, standardise
from cgsearch.tables.limits import FEW_LEVELS
from cgsearch.tables.relations.rounding import View, is_rounding, standard_scores
from cgsearch.tables.table import Table

SAMPLE_ROWS = 2_000
MOST_UNEXPLAINED = 0.01  # share of a column's variance; rounding any coarser is noise like any other
FEW_ROWS = 200  # too few to tell coarse rounding from noise
MOST_UNEXPLAINED_IN_FEW_ROWS = 1e-4
EXACT = 1e-10
EXCEPTIONS = 0.01  # the share of rows in which a relation need not hold
MOST_TERMS = 64
MOST_TERMS_IN_WIDE_TABLES = 3
SURPRISE = 14.0  # nats: chance may fake a relation in about one table of a million
PRECISION = 1e-13


def find_relations(table: Table) -> list[tuple[str, ...]]:
    """The groups of columns that exact relations tie together. Relations that share a column make one group."""
    sample = _without_copies(table.take(slice(max(SAMPLE_ROWS, 2 * table.size))))
    varying = [node for node in range(table.size) if np.ptp(sample.column(node))]
    relations = list(_recodings(sample, [node for node in varying if not table.grouping_of(node)]))
    for grouping in table.groupings:  # traits that differ in every group part the rows alike, and yet are no recodings
        relations += _recodings(table.take(grouping.firsts[:SAMPLE_ROWS]), grouping.traits)
    tied = {node for relation in relations for node in relation}
    relations += _formulas(sample, [node for node in varying if len(table.levels[node]) <= 2], tied)
    # A formula may have exceptions, such as a first row filled with zeros. Among coarse columns, those are just noise.
    fine = [node for node in varying if not table.levels[node] and count_distinct(sample.column(node)) > FEW_LEVELS]
    if 1 < len(fine) < sample.rows / 5:
        relations += _formulas(_without_exceptions(sample, fine), fine, tied)
    graph = Structure.of(table.size, links=[(first, other) for first, *others in relations for other in others])
    groups = graph.components(range(table.size))
    return [tuple(table.names[node] for node, _ in group.families) for group in groups]


def _formulas(sample: Table, nodes: Sequence[int], tied: set[int]) -> Iterator[Nodes]:
    """The relations among these nodes, which are added to `tied` as they are found."""
    plain = [View(node, sample.column(node), logged=False) for node in nodes if np.ptp(sample.column(node))]
    logs = [view._replace(logged=True) for view in plain if view.raw.min() > 0]
    logs = [view for view in logs if np.ptp(view.values)]
    for candidates in (_linear(plain, tied), _linear(logs, tied), _logarithms(plain, logs)):
        for views in candidates:
            if relation := _confirm(views, sample.size):
                tied.update(relation)
                yield relation


def _without_exceptions(sample: Table, nodes: Sequence[int]) -> Table:
    """Without the rows of most leverage. One that breaks a relation has a direction to itself, so a leverage of 1."""
    leverage = np.square(np.linalg.qr(standardise(sample.values[:, nodes]))[0]).sum(axis=1)
    return sample.take(np.sort(leverage.argsort()[: -ceil(EXCEPTIONS * sample.rows)]))


def _without_copies(sample: Table) -> Table:
    """Copies of a row are no new evidence. Where every column has few values, though, equal rows are not copies."""
    distinct = np.array(list({row.tobytes(): place for place, row in enumerate(sample.values)}.values()))
    varied = (len(np.unique(column)) > max(5, len(distinct) / 2) for column in sample.values.T)
    return sample.take(distinct) if len(distinct) < sample.rows and any(varied) else sample


def _recodings(sample: Table, nodes: Sequence[int]) -> Iterator[Nodes]:
    """Columns that part the rows into the same groups, such as a country's name and its code."""
    alike = defaultdict[bytes, list[int]](list)
    for node in nodes:
        _, firsts, codes = np.unique(sample.column(node), return_index=True, return_inverse=True)
        # Any two columns without repeats part the rows alike, so only the rows that repeat a value are evidence.
        repeats = np.delete(codes, firsts)
        if 2 * len(repeats) >= sample.rows and _log_arrangements(repeats) > SURPRISE + 2 * log(sample.size):
            alike[firsts[codes].tobytes()].append(node)
    return (tuple(group) for group in alike.values() if len(group) > 1)


def _linear(views: list[View], tied: set[int]) -> Iterator[list[View]]:
    """For each column not yet `tied`, a few others that nearly give it, if there are such."""
    if len(views) < 2:
        return
    scores = standard_scores(views)
    rows, size = scores.shape
    correlation = scores.T @ scores / rows
    if rows >= size + 20:
        # All the other columns together leave this much unexplained, and no few of them can do better.
        floors = rows / (rows - size) / np.linalg.inv(correlation + PRECISION * size * np.eye(size)).diagonal()
        most = MOST_TERMS
    else:
        floors, most = np.zeros(size), MOST_TERMS_IN_WIDE_TABLES
    for target in np.flatnonzero(floors < MOST_UNEXPLAINED).tolist():
        if views[target].node not in tied and (terms := _terms_of(correlation, target, 1.3 * floors[target], most)):
            yield [views[place] for place in (target, *terms)]


def _terms_of(correlation: Array, target: int, enough: float, most: int) -> list[int]:
    """Forward selection, by a Cholesky factor that grows a row for each term. All targets share one matrix."""
    factor = np.empty((most, len(correlation)))
    variance, covariance = np.ones(len(correlation)), correlation[target].copy()
    terms: list[int] = []
    while len(terms) < most and variance[target] > max(enough, EXACT):
        gains = covariance**2 / np.where(variance > EXACT, variance, np.inf)
        gains[target] = 0
        if not gains[best := int(gains.argmax())]:
            break
        done = factor[: len(terms)]
        row = factor[len(terms)] = (correlation[best] - done[:, best] @ done) / np.sqrt(variance[best])
        variance -= row**2
        covariance -= row * row[target]
        terms.append(best)
    return terms if variance[target] < MOST_UNEXPLAINED else []


def _logarithms(plain: list[View], logs: list[View]) -> Iterator[list[View]]:
    """For each logarithm, the other column that is most like it."""
    if logs:
        shared = (standard_scores(logs).T @ standard_scores(plain) / len(logs[0].raw)) ** 2
        shared[np.equal.outer([view.node for view in logs], [view.node for view in plain])] = 0
        for view, row in zip(logs, shared, strict=True):
            if row.max() > 1 - MOST_UNEXPLAINED:
                yield [plain[row.argmax()], view]


def _confirm(views: list[View], size: int) -> Nodes:
    """The nodes needed to give the first view to rounding, if the others do that beyond chance; else nothing."""
    target, *terms = views
    rows = len(target.raw)
    weights, errors, losses = _regress(views)
    if not (needed := losses > max(errors.var() * (0.1 + SURPRISE / rows), PRECISION**1.5)).any():
        return ()
    if not needed.all():
        return _confirm([target, *(term for term, keep in zip(terms, needed, strict=True) if keep)], size)

    # Measure the errors against a spread that neither ties nor a few wild values can sway.
    gaps = np.diff(np.unique(target.values))
    usual_gap = np.quantile(gaps, 0.5, method="lower")
    spread = min(1.0, usual_gap * len(gaps) / 2 / target.values.std())
    unexplained = max(errors.var() / spread**2, PRECISION**2)
    # A column with few possible orders, such as a rare event, may match another by chance however well it fits.
    information = _log_arrangements(target.raw) + len(gaps) * log(usual_gap / gaps.min())
    surprise = (rows - len(views)) * min(-log(unexplained) / 2, information / rows)
    tolerance = MOST_UNEXPLAINED if rows >= FEW_ROWS else MOST_UNEXPLAINED_IN_FEW_ROWS
    if unexplained > tolerance or surprise < SURPRISE + len(views) * log(size):
        return ()
    exact = unexplained < EXACT or is_rounding(errors, views, weights)
    return tuple(view.node for view in views) if exact else ()


def _regress(views: list[View]) -> tuple[Array, Array, Array]:
    """Least squares of the first view on the rest: weights, errors, and the variance that each term alone removes."""
    scores = standard_scores(views)
    target, terms = scores[:, 0], scores[:, 1:]
    inverse = np.linalg.pinv(terms.T @ terms, hermitian=True)
    weights = inverse @ (terms.T @ target)
    return weights, target - terms @ weights, weights**2 / inverse.diagonal() / len(target)


def _log_arrangements(values: Array) -> float:
    """The log of the number of orders of these values: a match with them by chance has odds of at least 1 in that."""
    return float(gammaln(len(values) + 1) - gammaln(np.unique(values, return_counts=True)[1] + 1).sum())
