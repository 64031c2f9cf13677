"""Small tables that users write by hand."""

import csv
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

from cgsearch.errors import UserError
from cgsearch.support.files import decode, read_bytes

if TYPE_CHECKING:
    import pandas as pd


def read_list(path: Path, *required: str) -> "pd.DataFrame":
    """A small table of text, such as a list of edges, which must have these columns."""
    import pandas as pd

    text = decode(read_bytes(path, 2**26), path).strip()
    try:
        frame = pd.read_csv(StringIO(text, None), sep=None, engine="python", dtype=str, keep_default_na=False)
    except (ValueError, csv.Error) as error:
        raise UserError(f"Cannot read {path} as a table: {error}.") from None
    frame = frame.fillna("").map(str.strip).rename(columns=lambda name: name.strip().lower())
    if not set(required) <= set(frame):
        raise UserError(f"The first line of {path} must name the columns {', '.join(required)}.")
    return frame[(frame != "").any(axis=1)]
