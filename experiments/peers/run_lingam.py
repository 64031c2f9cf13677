"""DirectLiNGAM and CAM-UV, from the package lingam, with their defaults."""

import lingam
import numpy as np
from harness import serve


def edges(model, values):
    """In the model's matrix, B[i, j] stands for j -> i, and NaN for a hidden common cause."""
    model.fit(values)
    weights = model.adjacency_matrix_.T
    return np.argwhere(np.nan_to_num(weights)), np.argwhere(np.isnan(weights))


serve(
    direct=lambda values, seed: edges(lingam.DirectLiNGAM(random_state=seed), values),
    camuv=lambda values, seed: edges(lingam.CAMUV(), values),
)
