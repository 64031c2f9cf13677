"""What spaces, strategies, regressors and scores have in common."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class Part(BaseModel):
    """A name and typed settings, which serve Python, YAML and the command line alike. A part holds no fitted state.

    A docstring under a field is that setting's help text.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    name: ClassVar[str]
