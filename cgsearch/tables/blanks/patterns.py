"""What the places of the blanks say: which columns predict them, and what filling cannot make up for."""

import numpy as np
from scipy.special import chdtrc

from cgsearch.support.arrays import Array, count_distinct
from cgsearch.tables.limits import FEW_LEVELS, FEWEST_ROWS
from cgsearch.tables.table import Table
from cgsearch.wording import listings

SAMPLE_ROWS = 5_000
BINS = 4
CHANCE = 0.001  # that a table whose blanks fall at random gets a notice
CLIFF = 2.0  # how many times thinner than at the centre the last tenth of the values may lie; a Gaussian's has 7


def describe_blanks(table: Table) -> tuple[list[str], dict[str, str]]:
    """Notices, and for each column whose own value may decide its blanks, why no edge at it is decided."""
    if table.filled is None:
        return [], {}
    names, nodes = table.names, np.flatnonzero(table.filled.any(axis=0))
    seen = (~table.filled[:, nodes]).astype(np.float32)
    apart = nodes[np.argwhere(np.triu(seen.T @ seen < min(FEWEST_ROWS, table.rows / 4), 1))]
    sample = table.take(slice(SAMPLE_ROWS))
    predictors = _predictors(sample, nodes)
    limited = [names[node] for node, other in predictors.items() if _ends_at_limit(sample, node, other)]
    predicted = [f"{names[node]} by {names[other]}" for node, other in predictors.items()]
    unseen = [f"[{names[a]}, {names[b]}]" for a, b in apart]
    found = {
        "Blanks do not fall by chance. They are best predicted in {}.": predicted,
        "May be blank past a limit of its own values, so no edge at it is decided: {}.": limited,
        "Hardly ever seen together, so nothing is known of an edge between them: {}.": unseen,
    }
    return listings(found), {name: f"the blanks of {name} may depend on its own value" for name in limited}


def _predictors(table: Table, nodes: Array) -> dict[int, int]:
    """For each of these columns, the one that best predicts its blanks, if any does beyond chance by a χ² test."""
    blank, best = np.asarray(table.filled)[:, nodes], np.ones((table.size, len(nodes)))
    for other in range(table.size):
        rows, bins = _bins(table, other)
        if len(sizes := np.bincount(bins)) > 1:
            counts = (bins == np.arange(len(sizes))[:, None]).astype(np.float32) @ blank[rows]
            share = counts.sum(axis=0, dtype=float) / len(bins)
            expected = np.outer(sizes, share)
            # Softened, so that a lone blank in a rare category does not look like a rule.
            gaps = np.maximum(abs(counts - expected) - 1, 0)
            best[other] = chdtrc(len(sizes) - 1, (gaps**2 / (expected * (1 - share) + 0.5)).sum(axis=0))
    found = best.min(axis=0) < CHANCE / best.size
    return dict(zip(nodes[found].tolist(), best.argmin(axis=0)[found].tolist(), strict=True))


def _ends_at_limit(table: Table, node: int, predictor: int) -> bool:
    """Whether a column's values stop short, on the very side to which the rows with blanks lean."""
    rows, bins = _bins(table, predictor)
    seen = ~np.asarray(table.filled)[rows, node]
    values = table.column(node)[rows][seen]
    risks = (np.bincount(bins, ~seen) / np.bincount(bins))[bins[seen]]
    if table.levels[node] or len(values) <= FEW_LEVELS or count_distinct(values) <= FEW_LEVELS or not np.ptp(risks):
        return False
    lean = np.corrcoef(values.argsort().argsort(), risks)[0, 1] * np.sqrt(len(values))
    low, high, last, end = np.quantile(np.sign(lean) * values, [0.25, 0.75, 0.9, 1])
    return bool(chdtrc(1, lean**2) < CHANCE and (end - last) / 0.1 < CLIFF * (high - low) / 0.5)


def _bins(table: Table, node: int) -> tuple[Array, Array]:
    """The rows in which a column was seen, and its category or quartile there."""
    rows = ~np.asarray(table.filled)[:, node]
    values = table.column(node)[rows]
    if len(values) and not table.levels[node]:
        values = np.quantile(values, np.arange(1, BINS) / BINS).searchsorted(values)
    return rows, np.unique(values, return_inverse=True)[1]
