"""One test that all residuals are independent."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from pydantic import Field

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Component, Family, Nodes, Structure
from cgsearch.models.kernels import dhsic
from cgsearch.models.workspace import Workspace, cached
from cgsearch.scores.residuals import NumericScore, residuals, whitened
from cgsearch.support.arrays import Array
from cgsearch.tables.table import Table

MOST_ROWS = 5000


class Dhsic(NumericScore):
    """The log p-value of the dHSIC test that the residuals are jointly independent, for up to 5,000 rows.

    It does not split by node, and its product kernel loses power beyond a handful of columns: there, use `hsic`.
    """

    name = "dhsic"
    is_likelihood = False

    dependent_errors: Literal["whiten", "regress"] = "whiten"
    """Whiten linked errors, or regress each on its neighbours' as Peña does, which rejects even the true graph."""
    measure: Literal["p-value", "statistic"] = "p-value"
    """Score by the log of the p-value, or by minus the statistic n dHSIC."""
    width: float | None = Field(None, gt=0, allow_inf_nan=False)
    """Fix the kernel at exp(-width d²), with d in standard deviations of the column. By default, 1 / median d²."""
    penalty: float = Field(0.0, ge=0, allow_inf_nan=False)
    """What each edge costs."""

    def check(self, table: Table) -> None:
        super().check(table)
        if table.rows > MOST_ROWS:
            raise UserError(
                f"The score 'dhsic' takes at most {MOST_ROWS:,} rows, and the table has {table.rows:,}. Use 'hsic'."
            )
        _need_rows(table.rows, table.size)

    def terms(self, graph: Structure, nodes: Collection[int]) -> list[Structure]:
        return [graph]

    def value(self, work: Workspace, term: Structure) -> float:
        if self.dependent_errors == "regress":
            marginals = [
                _regressed(work, term.family(node), tuple(map(term.family, others)), self.width)
                for node, others in enumerate(term.neighbours)
            ]
        else:
            marginals = [_whitened(work, *residual, self.width) for residual in residuals(term)]
        _need_rows(len(marginals[0].points), term.size)
        value = dhsic.log_p_value(marginals) if self.measure == "p-value" else -dhsic.statistic(marginals)
        return value - self.penalty * term.edge_count


def _need_rows(rows: int, columns: int) -> None:
    if rows < (fewest := dhsic.fewest_rows(columns)):
        raise UserError(
            f"The score 'dhsic' needs errors on {fewest} rows to test {columns} columns, and has {rows}. Use 'hsic'."
        )


@cached
def _whitened(work: Workspace, node: int, sources: Nodes | Component, width: float | None) -> dhsic.Marginal:
    if isinstance(sources, Component):
        size = work.fit(Family(node, dict(sources.families)[node])).errors.std()
        return _marginal(work, node, size * whitened(work, node, sources), width)
    return _regressed(work, Family(node, sources), (), width)


@cached
def _regressed(work: Workspace, family: Family, neighbours: tuple[Family, ...], width: float | None) -> dhsic.Marginal:
    errors = work.fit(family).errors
    if neighbours:
        table = Table.of(np.column_stack([work.fit(neighbour).errors for neighbour in neighbours]))
        regressor = work.regressor
        if regressor.residuals == "split":  # a second split would leave this residual shorter than the others
            regressor = regressor.with_residuals("cross-fitted")
        second = Workspace(table, regressor, work.seed, work.cache)
        second.identity = work.identity, neighbours  # so that the regressor shares its work between targets
        errors = second.regress(errors, tuple(range(table.size))).errors
    return _marginal(work, family.node, errors, width)


def _marginal(work: Workspace, node: int, residual: Array, width: float | None) -> dhsic.Marginal:
    return dhsic.marginal(residual, width and width / (work.fit(Family(node, ())).errors.var() or 1))
