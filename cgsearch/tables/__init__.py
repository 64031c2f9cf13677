"""The one way in for data: from a file, DataFrame or array to the clean table that a search needs."""

from cgsearch.tables.preparing import Prepared, prepare

__all__ = ["Prepared", "prepare"]
