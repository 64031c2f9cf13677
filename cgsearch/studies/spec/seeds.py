"""The seeds of an experiment: a list, a count, or a range."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from cgsearch.studies.spec.faults import Entry, validate
from cgsearch.studies.spec.sweeps import check_count

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class SeedRange(Entry):
    first: Seed = 0
    count: int = Field(ge=1)


def _list_seeds(seeds: Any) -> Any:
    if isinstance(seeds, list):
        return seeds
    span = validate(SeedRange, seeds if isinstance(seeds, dict) else {"count": seeds})
    check_count(span.count)
    return list(range(span.first, span.first + span.count))


Seeds = Annotated[
    list[Seed], Field(min_length=1), BeforeValidator(_list_seeds, json_schema_input_type=int | list[Seed] | SeedRange)
]
