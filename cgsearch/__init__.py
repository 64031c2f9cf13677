"""Learn causal graphs from a table."""

from importlib import import_module
from typing import Any

# Each public name loads its module on first use, so that the command line starts at once.
_HOMES = {
    "learn": "learning",
    "evaluate": "learning",
    "simulate": "simulation",
    "Settings": "settings",
    "Result": "result",
    "load": "result",
    "Graph": "graph",
    "UserError": "errors",
    # For the authors of plugins:
    "hookimpl": "hooks",
    "Space": "spaces.base",
    "Strategy": "strategies.base",
    "Score": "scores.base",
    "Regressor": "regressors.base",
    "Fit": "regressors.base",
    "IndependenceScore": "scores.independence",
    "Engine": "engine",
    "Workspace": "workspace",
    "cached": "workspace",
    "Table": "table",
    "Structure": "structure",
    "Move": "structure",
    "Family": "structure",
    "Component": "structure",
    "NO_EDGE": "structure",
    "FORWARD": "structure",
    "BACKWARD": "structure",
    "LINK": "structure",
    "reach": "structure",
    "Domain": "domain",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
