"""The hooks through which plugins, and the built-in parts too, make themselves known.

A plugin is a module named by an entry point in the group `cgsearch`. Each hook that it implements returns a dict
from names to classes. A class may be given as the text "module:Class", and is then imported only when it is used.
"""

from typing import Any

import pluggy

PROJECT = "cgsearch"

hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)

Offers = dict[str, type[Any] | str]


@hookspec
def cgsearch_spaces() -> Offers:
    """Subclasses of `Space`, by name."""
    raise NotImplementedError


@hookspec
def cgsearch_strategies() -> Offers:
    """Subclasses of `Strategy`, by name."""
    raise NotImplementedError


@hookspec
def cgsearch_scores() -> Offers:
    """Subclasses of `Score`, by name."""
    raise NotImplementedError


@hookspec
def cgsearch_regressors() -> Offers:
    """Subclasses of `Regressor`, by name."""
    raise NotImplementedError
