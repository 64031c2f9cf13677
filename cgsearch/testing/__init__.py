"""Conformance checks for the authors of plugins. One line in a test checks a part: `check(MyScore())`."""

import pickle
from typing import Any

from cgsearch.registry.catalogue import KINDS
from cgsearch.support.part import Part
from cgsearch.testing.faults import ConformanceError, advising, expect
from cgsearch.testing.fitting import check_regressor, check_score
from cgsearch.testing.searching import check_space, check_strategy

__all__ = ["ConformanceError", "check"]

_CHECKS: dict[str, Any] = {
    "space": check_space,
    "strategy": check_strategy,
    "score": check_score,
    "regressor": check_regressor,
}


def check(part: Part) -> None:
    """Try a space, strategy, score or regressor on small problems. A `ConformanceError` says what to fix."""
    kinds = [kind for kind in KINDS if isinstance(part, KINDS[kind].base())]
    expect(kinds, f"Pass an instance of a subclass of Space, Strategy, Score or Regressor, not {part!r}.")
    expect(isinstance(getattr(part, "name", None), str), 'Give the class a name, as in `name = "my-part"`.')
    before = _pickled(part)
    with advising():
        _CHECKS[kinds[0]](part)
    expect(
        _pickled(part) == before,
        "The part changed while it was used. Keep no state in it: share work through a function marked @cached.",
    )


def _pickled(part: Part) -> bytes:
    try:
        pickle.loads(content := pickle.dumps(part))
    except Exception as error:
        raise ConformanceError(
            f"The part cannot be pickled, so it cannot reach a worker ({error}). Define its class at the top level of"
            " a module, and keep its settings to plain data."
        ) from error
    return content
