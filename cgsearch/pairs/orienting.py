"""Weighs x -> y against y -> x."""

import pickle
from hashlib import sha256
from math import fsum
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Family, Structure
from cgsearch.models.workspace import Cache, Workspace
from cgsearch.pairs.settings import PairSettings
from cgsearch.pairs.verdict import Doubt, Verdict
from cgsearch.pipeline.planning import announce, pose
from cgsearch.scores.base import Score
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.hsic import Hsic
from cgsearch.search.ranking import DIGITS
from cgsearch.search.strategies.rivals import log_odds
from cgsearch.support.arrays import standardise
from cgsearch.support.threads import one_thread
from cgsearch.tables import Prepared, prepare
from cgsearch.tables.order import row_order
from cgsearch.tables.table import Table
from cgsearch.wording import listed

FEWEST_ROWS = 10
LEAST_DEPENDENCE = 11.0  # normalised HSIC that under one independent pair in 1,000 reaches

_KEPT = Cache(2**28)


def orient(x: Any, y: Any, **options: Any) -> Verdict:
    """Whether x causes y or y causes x, given that one does and that nothing hidden drives both.

    `x` and `y` are lists, arrays or Series of equal length, paired by position. The options are the fields of
    `PairSettings`. Raises `UserError` for a mistake in the data or the options.

    >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> orient(x, np.sin(2 * x) + noise / 4).direction
    '->'
    """
    return judge(prepare_pair(x, y), PairSettings.of(**options))


def prepare_pair(x: Any, y: Any) -> Prepared:
    columns = [_as_column(x, "x"), _as_column(y, "y")]
    if len(columns[0]) != len(columns[1]):
        raise UserError(f"x has {len(columns[0]):,} values and y has {len(columns[1]):,}. They must pair up.")
    names = [column.name for column in columns]
    if not all(isinstance(name, str) and name.strip() for name in names) or names[0] == names[1]:
        names = ["x", "y"]
    _need_rows(len(columns[0]))
    return prepare(pd.concat(columns, axis=1, keys=names), names, time="none")


def judge(prepared: Prepared, settings: PairSettings) -> Verdict:
    """The verdict on a table of two columns."""
    _check(prepared)
    with one_thread():
        table, symmetric = _canonical(prepared.table)
        problem = pose(table, settings.for_graphs())
        notices = announce(prepared, problem).notices
        score = problem.score
        work = Workspace(problem.table, problem.regressor, problem.seed, _KEPT if settings.reuse_fits else None)
        if settings.reuse_fits:
            content = pickle.dumps((work.table, work.regressor.model_dump(), work.seed))
            work.identity = sha256(content).digest(), type(work.regressor)

        x, y = map(table.names.index, prepared.nodes)
        forward, backward = (_total(score, work, Structure.of(2, [arrow])) for arrow in ((x, y), (y, x)))
        evidence = 0.0 if symmetric else round(forward - backward, DIGITS) + 0.0
        doubt = _doubt(score, work, max(forward, backward), determined=bool(prepared.determined))
        doubt = doubt or ("unseen" if prepared.doubts else None)
        favoured = Family(y, (x,)) if forward >= backward else Family(x, (y,))
        margin = _margin(score, work, favoured, max(forward, backward) - _total(score, work, Structure.of(2)))
    calibrated = margin if isinstance(score, Evidence) else 0.0
    threshold = calibrated if settings.threshold is None else settings.threshold
    return Verdict(
        columns=(table.names[x], table.names[y]),
        evidence=evidence,
        probability=float(expit(0 if doubt else log_odds(abs(evidence), margin))) if score.is_likelihood else None,
        threshold=threshold,
        doubt=doubt or ("close" if abs(evidence) <= threshold else None),
        rows=work.table.rows,
        notices=notices,
        settings=settings,
        score=score,
        table=work.table,
        regressor=work.regressor,
    )


def _as_column(values: Any, name: str) -> pd.Series:
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.ndim(values) != 1:
        raise UserError(f"{name} must be one column of values: a list, a 1-D array or a Series.")
    return pd.Series(values).reset_index(drop=True)


def _check(prepared: Prepared) -> None:
    if len(prepared.nodes) != 2:
        raise UserError(
            f"A pair is two columns, and the table has {len(prepared.nodes)}: {listed(prepared.nodes)}."
            " Choose two with --columns X,Y."
        )
    for name in set(prepared.nodes).difference(prepared.table.names):
        raise UserError(f"The column {name!r} is constant, so it is neither cause nor effect.")
    _need_rows(round(prepared.table.rows * prepared.table.share_seen(0, 1)))


def _need_rows(rows: int) -> None:
    if rows < FEWEST_ROWS:
        raise UserError(f"A pair needs at least {FEWEST_ROWS} complete rows, and this one has {rows}.")


def _canonical(table: Table) -> tuple[Table, bool]:
    """The columns and rows in an order set by their values alone, and whether swapping the columns changes nothing.

    So a swapped pair goes through the very same arithmetic, and its evidence is the exact negative.
    """

    def arranged(step: int) -> Table:
        values, levels = table.values[:, ::step], table.levels[::step]
        order = row_order(list(values.T), [bool(labels) for labels in levels])
        filled = None if table.filled is None else table.filled[order, ::step]
        return Table(table.names[::step], np.asfortranarray(values[order]), levels, filled=filled)

    def key(option: Table) -> tuple[bytes, bytes, object]:  # units come in only to break a tie
        return abs(standardise(option.values)).round(5).tobytes(), option.values.tobytes(), option.levels

    given, swapped = arranged(1), arranged(-1)
    return min(given, swapped, key=key), key(given) == key(swapped)


def _total(score: Score, work: Workspace, graph: Structure) -> float:
    return fsum(score.value(work, term) for term in score.terms(graph, range(2)))


def _doubt(score: Score, work: Workspace, best_arrow: float, determined: bool) -> Doubt | None:
    """Why neither arrow is believable, however far one leads. The published scores only compare the two."""
    if not isinstance(score, Evidence):
        return None
    if determined:
        return "exact"
    apart, linked = (_total(score, work, Structure.of(2, links=links)) for links in ([], [(0, 1)]))
    if max(apart, linked) >= best_arrow:
        return "independent" if apart >= linked else "symmetric"
    if any(work.table.levels):
        return None
    # A spike or a sharp edge can lend a fit a few nats by luck. A test on ranks is blind to both.
    return "slight" if -_total(Hsic(), work, Structure.of(2)) < LEAST_DEPENDENCE else None


def _margin(score: Score, work: Workspace, arrow: Family, gain: float) -> float:
    """As between two graphs of a search."""
    misfit = score.misfit(work, arrow) + score.misfit(work, Family(arrow.parents[0], ()))
    return score.margin(work.table, (0, 1), gain, 0) / max(work.table.share_seen(0, 1), 1e-9) + misfit
