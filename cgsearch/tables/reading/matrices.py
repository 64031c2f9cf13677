"""Tells a covariance or correlation matrix from a table of cases."""

import numpy as np

from cgsearch.errors import UserError
from cgsearch.support.arrays import Array
from cgsearch.tables.reading.cells import Text, parse_number
from cgsearch.tables.reading.sheet import Sheet

FEWEST_VARIABLES = 3
CORNER = 30  # rows and columns that are looked at
ROUNDING = 0.01


def refuse_matrix(sheet: Sheet) -> None:
    """Labels, means and the like may stand to its left. A triangle without its diagonal lacks a row."""
    rows, width = len(sheet.rows), len(sheet.names)
    for above, below in (0, 0), (1, 0), (0, 1):
        if FEWEST_VARIABLES <= (size := above + rows + below) <= width:
            columns = [_numbers(cells[:CORNER]) for cells in sheet.cells[-size:][:CORNER]]
            corner = np.pad(np.column_stack(columns), [(above, below), (0, 0)], constant_values=np.nan)[:CORNER]
            if _is_covariance(corner):
                raise UserError(
                    "This is a covariance or correlation matrix, not a table of cases. Causes"
                    " are told from effects by more than correlations, so give the rows that it was computed from."
                )


def _numbers(cells: Array | Text) -> Array:
    if isinstance(cells, np.ndarray):
        return cells.astype(float)
    texts = [(cell or "").strip().rstrip("*") for cell in cells.to_pylist()]  # stars mark significance
    points, commas = (np.array([parse_number(text, mark) for text in texts]) for mark in ".,")
    return commas if np.isnan(commas).sum() < np.isnan(points).sum() else points


def _is_covariance(matrix: Array) -> bool:
    """Whether it is symmetric or triangular, with |mᵢⱼ| ≤ √(mᵢᵢ mⱼⱼ). A blank diagonal stands for ones."""
    rows, columns = np.tril_indices(len(matrix), -1)
    blank, full = sorted((matrix[rows, columns], matrix[columns, rows]), key=lambda half: (abs(half) > 0).sum())
    variances = np.nan_to_num(matrix.diagonal(), nan=1)
    if not (np.isfinite(full).all() and (variances > 0).all() and len(np.unique(full)) > 2):
        return False
    bounds = np.sqrt(variances[rows]) * np.sqrt(variances[columns])
    mirrored = not (abs(blank) > 0).any() or (abs(blank - full) <= ROUNDING * bounds).all()
    return bool(mirrored and (abs(full) <= (1 + ROUNDING) * bounds).all())
