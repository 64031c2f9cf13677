"""What the regimes did."""

from collections import Counter
from itertools import chain

from cgsearch.graphs.structure import Structure
from cgsearch.models.mechanisms import fit_family
from cgsearch.models.workspace import Workspace
from cgsearch.tables.table import Table

Shifts = dict[int, set[int]]
"""For each node whose mechanism differs from the control's in some regimes, their codes."""


def find_shifts(work: Workspace, graph: Structure) -> Shifts:
    if not (regime := work.table.regime):
        return {}
    nodes = (node for node in range(graph.size) if node not in work.table.inputs)
    shifts = {node: set(fit_family(work, graph.family(node)).shifts) for node in nodes}
    for code, node in regime.cut:
        shifts[node].add(code)
    return {node: codes for node, codes in shifts.items() if codes}


def focused(shifts: Shifts, nodes: int) -> Shifts:
    """Those of regimes that leave half the mechanisms alone, or more. In others, one may seem the same by chance.

    Where such regimes are the lesser part, they owe that to chance as well.
    """
    counts = Counter(chain(*shifts.values()))
    narrow = {code for code, count in counts.items() if 2 * count <= nodes}
    kept = narrow if 2 * len(narrow) >= len(counts) else set()
    return {node: codes & kept for node, codes in shifts.items() if codes & kept}


def named_shifts(table: Table, shifts: Shifts) -> list[tuple[str, str]]:
    labels = table.levels[table.regime.node] if table.regime else ()
    return sorted((labels[code], table.names[node]) for node, codes in shifts.items() for code in codes)
