"""The penalised likelihood of errors of any density."""

import numpy as np

from cgsearch.graphs.structure import Family
from cgsearch.models.workspace import Workspace
from cgsearch.scores.gaussian_bic import GaussianBic
from cgsearch.scores.residuals import error_scores
from cgsearch.support.arrays import Array


class Entropy(GaussianBic):
    """Minus n times the summed entropies of the errors, with the penalties of `gaussian-bic`.

    The entropy is Vasicek's, from the spacings of the sorted errors. Dependent errors share a Gaussian copula.
    """

    name = "entropy"

    def entropy(self, errors: Array) -> float:
        """mean log(n (x[i + m] - x[i - m]) / 2m), with m = √n / 2 and narrower windows at the ends."""
        values, counts = np.unique(errors.round(9 - int(np.log10(errors.std() or 1))), return_counts=True)
        if len(values) < 2:
            return -np.inf
        # Tied values are spread evenly over the cell between their neighbours, since a tie has infinite density.
        walls = np.r_[values[0], (values[1:] + values[:-1]) / 2, values[-1]]
        place = np.arange(len(errors))
        ordered = np.interp(place + 0.5, np.r_[0, counts.cumsum()], walls)
        reach = max(1, round(len(errors) ** 0.5 / 2))
        low, high = (place - reach).clip(0), (place + reach).clip(max=place[-1])
        return float(np.log(len(errors) * (ordered[high] - ordered[low]) / (high - low)).mean())

    def as_gaussian(self, work: Workspace, family: Family) -> Array:
        return error_scores(work, family)
