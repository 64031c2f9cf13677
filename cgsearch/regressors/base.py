"""What a regressor is."""

from typing import NamedTuple, Self

from cgsearch.arrays import Array
from cgsearch.part import Part
from cgsearch.structure import Nodes
from cgsearch.workspace import Workspace


class Fit(NamedTuple):
    """All that a score learns from a regression."""

    errors: Array
    """Target minus prediction, in the target's units."""
    cost: float = 0.0
    """What the fit's flexibility costs, in nats. Zero when the errors are cross-fitted."""


class Regressor(Part):
    """Turns a target and its parents into errors."""

    def prepare(self, work: Workspace) -> Self:
        """Called once before a search: refuse a table that is too large, or settle settings that depend on it."""
        return self

    def fit(self, work: Workspace, target: Array, parents: Nodes) -> Fit:
        """Regress a target on columns of the table."""
        raise NotImplementedError
