"""The last bits of a BLAS sum depend on the number of threads, so there is one everywhere."""

import sys
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> Any:
    """Holds from now on or, as a context manager, within its block."""
    return _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes as long as orienting a pair, and only an import brings new ones."""
    return ThreadpoolController()
