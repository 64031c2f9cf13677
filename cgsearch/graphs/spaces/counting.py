"""How many graphs there are on n labelled nodes."""

from collections.abc import Sequence
from math import comb


def count_undirected(n: int) -> int:
    return 2 ** comb(n, 2)


def count_dags(n: int) -> int:
    """Robinson's recurrence. The k sources are k components, so s(k) = (-1)ᵏ."""
    return _count_by_sources([(-1) ** k for k in range(n + 1)])


def count_chain_graphs(n: int) -> int:
    """As a series in xᵏ / k!, s is the reciprocal of the count of undirected graphs."""
    signs = [1]
    for k in range(1, n + 1):
        signs.append(-sum(comb(k, j) * count_undirected(j) * signs[k - j] for j in range(1, k + 1)))
    return _count_by_sources(signs)


def _count_by_sources(signs: Sequence[int]) -> int:
    """a(n) = -Σₖ C(n, k) s(k) 2^(k (n - k)) a(n - k), by inclusion and exclusion over components without parents.

    s(k) is the sum of (-1)^components over the undirected graphs that k nodes may form.
    """
    counts = [1]
    for n in range(1, len(signs)):
        counts.append(-sum(comb(n, k) * signs[k] * counts[n - k] << k * (n - k) for k in range(1, n + 1)))
    return counts[-1]
