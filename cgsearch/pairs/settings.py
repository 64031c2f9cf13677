"""The options of `orient`."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cgsearch.errors import UserError
from cgsearch.part import explain
from cgsearch.settings import Settings


class PairSettings(BaseModel):
    """Validated once for Python, the command line and YAML. Parts are given as in `learn`."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    score: Any = None
    """How to judge a direction. With no part named, `evidence` with a closer fit than a search can afford."""
    regressor: Any = None
    """How to fit one column to the other. The default is sparse-gp."""
    preset: str | None = None
    """Take the score and regressor from a published recipe."""
    threshold: float | None = Field(None, ge=0, allow_inf_nan=False)
    """Answer "?" unless one direction leads by more. By default it is calibrated for `evidence`, and otherwise 0."""
    seed: int = 0
    """Fixes every random choice."""

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Settings whose values and parts are all checked. Raises `UserError`."""
        try:
            settings = cls.model_validate(options)
        except ValidationError as error:
            raise UserError(explain(error, cls)) from None
        settings.for_graphs()
        return settings

    @property
    def names_a_part(self) -> bool:
        return any(part is not None for part in (self.score, self.regressor, self.preset))

    def for_graphs(self) -> Settings:
        return Settings.of(score=self.score, regressor=self.regressor, preset=self.preset, seed=self.seed)
