"""Annotations that tell pydantic how to write a fitted object as JSON data, and to read it back."""

from typing import Annotated, Any

import numpy as np
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from cgsearch.support.arrays import Array


def stored_as(kinds: Any) -> GetPydanticSchema:
    """For a field that may hold anything of some protocol, of which only these kinds can be stored."""
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(kinds))


def _from_lists(values: Any) -> Array:
    if (array := np.asarray(values)).dtype.kind not in "if" or not np.isfinite(array).all():
        raise ValueError("an array must hold finite numbers")
    return array


_TO_LISTS = core_schema.plain_serializer_function_ser_schema(lambda array: array.tolist())
_AS_LISTS = core_schema.no_info_plain_validator_function(_from_lists, serialization=_TO_LISTS)
Stored = Annotated[Array, GetPydanticSchema(lambda *_: _AS_LISTS)]
"""An array, as nested lists."""
