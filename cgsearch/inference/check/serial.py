"""The part of the model check that only a series needs."""

import numpy as np
from scipy.special import chdtrc

from cgsearch.inference.record import NodeCheck
from cgsearch.support.arrays import Array
from cgsearch.tables.timeline import Timeline

LAGS = 4
LEVEL = 0.01  # for all nodes together


def with_serial_test(check: NodeCheck, noise: Array, timeline: Timeline, nodes: int, most_rows: int) -> NodeCheck:
    """Failed if the noise e correlates with its own last few: Σₖ (Σ eₜ eₜ₋ₖ)² / Σ (eₜ eₜ₋ₖ)² is χ² if it does not."""
    noise, statistic = np.nan_to_num(noise), 0.0
    for earlier in map(timeline.earlier, range(1, LAGS + 1)):
        products = (noise * noise[earlier])[earlier >= 0][:most_rows]
        statistic += products.sum() ** 2 / (products @ products + 1e-12)
    if not check.passed or (p_value := nodes * float(chdtrc(LAGS, statistic))) >= LEVEL:
        return check
    failed = {"p_value": p_value, "depends_on": "its earlier errors", "in_spread": False, "passed": False}
    return check.model_copy(update=failed)
