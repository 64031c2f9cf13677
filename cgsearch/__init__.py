"""Learn causal graphs from a table."""

import lazy_loader

__version__ = "0.2.0"

# The public names stand in __init__.pyi. Each loads on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
