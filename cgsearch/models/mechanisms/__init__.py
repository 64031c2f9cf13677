"""One node given its parents: the one model that is scored, checked, drawn and sampled."""

from cgsearch.errors import UserError
from cgsearch.graphs.structure import Family
from cgsearch.models.mechanisms.base import Fitted, Mechanism
from cgsearch.models.mechanisms.categories import fit_categories
from cgsearch.models.mechanisms.numbers import fit_numbers
from cgsearch.models.mechanisms.regimes import fit_in_regimes
from cgsearch.models.workspace import Workspace, cached, shared

__all__ = ["Fitted", "Mechanism", "fit_family", "fit_mechanism"]


def fit_mechanism(work: Workspace, family: Family) -> Mechanism:
    return _fit(work, family)[0]


@shared
def fit_family(work: Workspace, family: Family) -> Fitted:
    return _fit(work, family)[1]


@cached
def _fit(work: Workspace, family: Family) -> tuple[Mechanism, Fitted]:
    if work.regressor.residuals == "split":
        raise UserError("The score 'evidence' needs an error for every row. Use cross-fitted residuals, not split.")
    fit = fit_categories if work.table.levels[family.node] else fit_numbers
    return fit_in_regimes(work, family, work.table.regime, fit) if work.table.regime else fit(work, family)
