"""The one way in for data: from a file, DataFrame or array to the clean table that a search needs."""

import lazy_loader

# A worker needs `Table` alone, and should not wait for the readers.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
