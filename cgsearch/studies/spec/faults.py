"""Mistakes in an experiment file, with the keys that lead to them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from cgsearch.errors import UserError, unknown
from cgsearch.support.part import explain

Model = TypeVar("Model", bound=BaseModel)


class Entry(BaseModel):
    """A mapping in an experiment file. A docstring under a field is its help text in the schema."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True, coerce_numbers_to_str=True
    )


class Fault(UserError):
    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location = location


@contextmanager
def at(*location: str | int) -> Iterator[None]:
    """Place any mistake that is found inside under these keys."""
    try:
        yield
    except UserError as error:
        raise Fault(str(error), *location, *getattr(error, "location", ())) from None


def check_keys(values: dict[Any, Any], *models: type[BaseModel]) -> None:
    known = {key for model in models for key in model.model_fields}
    for key in values:
        if key not in known:
            raise Fault(str(unknown("key", str(key), known)), str(key))


def validate(model: type[Model], values: Any) -> Model:
    if not isinstance(values, dict):
        raise UserError(f"Expected keys and values ({', '.join(model.model_fields)}), not {values!r:.60}.")
    check_keys(values, model)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        message = explain(error, model)
        if first["type"] == "literal_error" and (names := re.findall("'(.*?)'", first["ctx"]["expected"])):
            message = str(unknown(str(first["loc"][0]), str(first["input"]), names))
        raise Fault(message, *first["loc"]) from None
