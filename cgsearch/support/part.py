"""What spaces, strategies, regressors and scores have in common."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError

from cgsearch.errors import unknown


class Part(BaseModel):
    """A name and typed settings, which serve Python, YAML and the command line alike. A part holds no fitted state.

    A docstring under a field is that setting's help text.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    name: ClassVar[str]

    def spec(self) -> dict[str, Any]:
        """The name and every setting, as JSON data. A setting that has no JSON form is given by its `repr`."""
        name = getattr(self, "name", type(self).__name__)
        return {"name": name, **self.model_dump(mode="json", fallback=repr)}


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The first fault in some settings, in one line."""
    first, *others = error.errors()
    key = str(first["loc"][0]) if first["loc"] else None
    if key and key not in model.model_fields:
        return str(unknown("setting", key, model.model_fields))
    if first["type"] == "missing":
        return f"The setting {key!r} needs a value."
    # A setting of several types has one complaint for each.
    faults = [first, *(other for other in others if other["loc"][:1] == first["loc"][:1])]
    reason = "; or ".join(dict.fromkeys(fault["msg"].removeprefix("Value error, ").rstrip(".") for fault in faults))
    return f"The setting {key!r} cannot be {first['input']!r}. {reason}." if key else f"{reason}."
