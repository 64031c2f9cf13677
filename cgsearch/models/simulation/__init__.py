"""Random tables whose causal graph is known."""

from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from cgsearch.errors import UserError
from cgsearch.models.simulation.settings import Simulation
from cgsearch.support.part import explain

if TYPE_CHECKING:
    from cgsearch.models.simulation.sampling import Simulated

__all__ = ["Simulation", "simulate"]


def simulate(*, seed: int = 0, **settings: Any) -> "Simulated":
    """A random table and its true graph. The settings are the fields of `Simulation`.

    Each column is standardised before its children use it, and the columns are shuffled, so that neither variance
    nor position gives the causal order away. The truth of a series has the arrows of all lags, and
    `data.attrs["lagged"]` lists (cause, effect, lag) for those whose lag is not 0.

    >>> data, truth = simulate(space="cg", nodes=10, arrows=1.5, links=0.3, seed=1)
    >>> data.shape, len(truth.directed), len(truth.undirected)
    ((1000, 10), 15, 3)
    """
    from cgsearch.models.simulation.sampling import draw

    try:
        model = Simulation(**settings)
    except ValidationError as error:
        raise UserError(explain(error, Simulation)) from None
    if seed < 0:
        raise UserError(f"The seed must be 0 or more, not {seed}.")
    return draw(model, seed)
