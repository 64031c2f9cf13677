"""How a check fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb

UNTOUCHED = "The input is shared, so it must stay as it is. Work on a copy."


class ConformanceError(AssertionError):
    """A part breaks a promise that the engine relies on. The message says what to fix."""


def expect(condition: object, advice: str) -> None:
    if not condition:
        raise ConformanceError(advice)


@contextmanager
def advising() -> Iterator[None]:
    """Explain the two exceptions that a new part is most likely to raise."""
    try:
        yield
    except NotImplementedError as error:
        *_, (frame, _) = walk_tb(error.__traceback__)
        raise ConformanceError(f"Define the method `{frame.f_code.co_name}`.") from error
    except ValueError as error:
        if "read-only" in str(error):
            raise ConformanceError(UNTOUCHED) from error
        raise
