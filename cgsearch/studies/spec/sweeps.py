"""A list in place of a value stands for each of its items in turn."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any, NamedTuple

from cgsearch.errors import UserError
from cgsearch.studies.spec.faults import Fault, at

MOST_RUNS = 200_000
# The values of these keys are lists anyway, so it takes a list of lists to sweep them.
LISTS = {"columns", "exclude", "groups", "missing", "command", "known"}
NOT_SWEPT = {"seeds", "only", "skip", "depends", "types", "truth", "tiers", "required", "forbidden"}


class Variant(NamedTuple):
    value: Any
    choices: tuple[str, ...] = ()
    """What sets it apart from the other variants, as "key=value"."""

    def label(self, name: str) -> str:
        return f"{name} ({', '.join(self.choices)})" if self.choices else name


def expand(value: Any, key: str = "") -> list[Variant]:
    """Every combination of the sweeps in a value. A list inside a list is a value, not a sweep.

    >>> [variant.label("gp") for variant in expand({"width": [1, 2], "noise": 1})]
    ['gp (width=1)', 'gp (width=2)']
    """
    if key in NOT_SWEPT:
        return [Variant(value)]
    if isinstance(value, dict):
        return _combine(value)
    if not isinstance(value, list) or (key in LISTS and not any(isinstance(item, list) for item in value)):
        return [Variant(value)]
    if not value:
        raise Fault(f"The list for {key!r} is empty, so there is nothing to run.")
    variants = []
    for index, item in enumerate(value):
        with at(index):
            options = _combine(item) if isinstance(item, dict) else [Variant(item)]
        variants += [Variant(one, (f"{key}={brief(one)}",) if len(value) > 1 else said) for one, said in options]
        check_count(len(variants))
    return variants


def brief(value: Any) -> str:
    """A setting as short text."""
    if isinstance(value, dict):
        return " ".join(brief(item) if key == "name" else f"{key}={brief(item)}" for key, item in value.items())
    return " ".join(map(brief, value)) if isinstance(value, list) else str(value)


def flatten(values: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Nested settings as cells of one row. A part's name stands under the part's own key."""
    for key, value in values.items():
        column = prefix if key == "name" else f"{prefix}.{key}"
        if isinstance(value, dict):
            yield from flatten(value, column)
        else:
            yield column, brief(value) if isinstance(value, list) else value


def check_count(runs: int) -> None:
    if runs > MOST_RUNS:
        raise UserError(f"This makes {runs:,} runs or more, and the limit is {MOST_RUNS:,}. Shorten the lists.")


def _combine(mapping: dict[str, Any]) -> list[Variant]:
    options = []
    for key, value in mapping.items():
        with at(key):
            options.append(expand(value, key))
        check_count(prod(map(len, options)))
    return [
        Variant(
            {key: pick.value for key, pick in zip(mapping, picks, strict=True)},
            tuple(choice for pick in picks for choice in pick.choices),
        )
        for picks in product(*options)
    ]
