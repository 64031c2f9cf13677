"""DirectLiNGAM, CAM-UV and VAR-LiNGAM, from the package lingam, with their defaults."""

import lingam
import numpy as np
from harness import serve


def edges(model, values):
    """In the model's matrix, B[i, j] stands for j -> i, and NaN for a hidden common cause."""
    model.fit(values)
    weights = model.adjacency_matrix_.T
    return np.argwhere(np.nan_to_num(weights)), np.argwhere(np.isnan(weights))


def var(values, seed):
    """Its matrices are indexed by lag, effect and cause."""
    weights = lingam.VARLiNGAM(lags=3, random_state=seed).fit(values).adjacency_matrices_.T
    return np.argwhere(weights[..., 0]), [], [arrow for arrow in np.argwhere(weights) if arrow[2]]


serve(
    var=var,
    direct=lambda values, seed: edges(lingam.DirectLiNGAM(random_state=seed), values),
    camuv=lambda values, seed: edges(lingam.CAMUV(), values),
)
