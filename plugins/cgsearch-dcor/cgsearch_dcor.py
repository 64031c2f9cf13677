"""Distance covariance as a score: `cgsearch learn DATA --score dcor`."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

import cgsearch


class DistanceCovariance(cgsearch.IndependenceScore):
    """Minus the distance-covariance statistic of each pair of residuals. It has no kernel width to choose."""

    name = "dcor"

    penalty: NonNegativeFloat = 3.0
    """What each edge costs. The statistic is about 1 for independent residuals."""
    max_rows: PositiveInt = 500
    """Use at most this many rows, since time and memory grow with their square."""

    def rows_used(self, table: cgsearch.Table) -> int:
        return min(table.rows, self.max_rows)

    def features(self, errors: np.ndarray) -> np.ndarray:
        """A = the matrix of distances, centred by row and by column, over their mean."""
        distances = np.abs(errors[:, None] - errors)
        means = distances.mean(axis=0)
        return (distances - means - means[:, None] + means.mean()) / (means.mean() or 1.0)

    def dependence(self, a: np.ndarray, b: np.ndarray) -> float:
        """Σ Aᵢⱼ Bᵢⱼ / n, the test statistic of Székely, Rizzo and Bakirov (2007)."""
        return float(np.vdot(a, b)) / len(a)


@cgsearch.hookimpl
def cgsearch_scores() -> dict[str, type]:
    return {"dcor": DistanceCovariance}
