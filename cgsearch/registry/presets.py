"""Published recipes, as plain combinations of parts."""

from typing import Any

Recipe = dict[str, dict[str, Any]]

DEFAULT: Recipe = {
    "space": {"name": "cg"},
    "strategy": {"name": "hill-climb"},
    "score": {"name": "evidence"},
    "regressor": {"name": "sparse-gp"},
}

# J. M. Peña, "Learning Causal AMP Chain Graphs".
_PENA: Recipe = {
    "space": {"name": "cg"},
    "strategy": {"name": "random", "draws": 10_000},
    "regressor": {"name": "gp", "width": 0.5, "noise": 1},
}

PRESETS: dict[str, Recipe] = {
    "pena-hsic": _PENA | {"score": {"name": "dhsic", "dependent_errors": "regress", "penalty": 0}},
    "pena-bic": _PENA | {"score": {"name": "gaussian-bic", "count": "edges"}},
}
