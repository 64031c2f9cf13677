"""Every option of a search, validated once for Python, the command line and YAML."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cgsearch.errors import UserError, unknown
from cgsearch.models.workspace import DEFAULT_BUDGET
from cgsearch.registry import resolve
from cgsearch.registry.presets import DEFAULT, PRESETS
from cgsearch.support.part import explain
from cgsearch.tables.options import TableOptions

if TYPE_CHECKING:
    from cgsearch.graphs.spaces.base import Space
    from cgsearch.models.regressors.base import Regressor
    from cgsearch.scores.base import Score
    from cgsearch.search.strategies.base import Strategy


class Parts(NamedTuple):
    space: "Space"
    strategy: "Strategy"
    score: "Score"
    regressor: "Regressor"


class Options(BaseModel):
    """Options among which are some parts."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Options whose values and parts are all checked. Raises `UserError`."""
        try:
            checked = cls.model_validate(options)
        except ValidationError as error:
            raise UserError(explain(error, cls)) from None
        checked.parts()
        return checked

    def parts(self) -> Parts:
        raise NotImplementedError


class Settings(Options, TableOptions):
    """The options of `learn`, beside those of `TableOptions`.

    A part is a name, a mapping of name and settings, or an object; each replaces the preset's part. A mapping
    without a name changes settings of the part that would be used anyway.
    """

    space: Any = None
    """The graphs to search. The default is cg."""
    strategy: Any = None
    """How to search. The default is hill-climb."""
    score: Any = None
    """How to judge a graph. The default is evidence."""
    regressor: Any = None
    """How to fit a column to its parents. The default is sparse-gp."""
    preset: str | None = None
    """A published recipe. A part given beside it replaces that part alone."""
    knowledge: Any = None
    """What is known of the graph: a file, or a mapping with the same keys."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Fixes every random choice."""
    bootstrap: int = Field(0, ge=0)
    """Repeat the search on this many resamples of the rows."""
    time_limit: float | None = Field(None, gt=0)
    """Stop after this many seconds, with the best graph so far."""
    checkpoint: Path | None = None
    """A folder that keeps the work done, so that a stopped search can resume."""
    workers: int | None = Field(None, ge=1)
    """How many workers share the search. The default is one for each core."""
    ray: str | None = None
    """Run on Ray: "local", or the address of a cluster."""
    cache_mb: float = Field(DEFAULT_BUDGET // 2**20, ge=0, allow_inf_nan=False)
    """Megabytes of fits and kernels that a worker may keep. With 0, everything is computed afresh."""
    progress: bool | None = None
    """Show progress on standard error. By default, only if that is a terminal."""

    @property
    def local_workers(self) -> int | None:
        """For the steps that stay on this machine, where `workers` may count a cluster's."""
        return None if self.ray else self.workers

    def parts(self) -> Parts:
        if self.preset is not None and self.preset not in PRESETS:
            raise unknown("preset", self.preset, PRESETS)
        recipe = PRESETS[self.preset] if self.preset else DEFAULT

        def part(kind: str) -> Any:
            given = {} if getattr(self, kind) is None else getattr(self, kind)
            adjusts = isinstance(given, Mapping) and "name" not in given
            return resolve(kind, {**recipe[kind], **given} if adjusts else given)

        return Parts(*map(part, Parts._fields))

    def record(self) -> dict[str, Any]:
        """These settings as JSON data, with each part spelled out in full."""
        plain = self.model_dump(mode="json", exclude={*Parts._fields, "progress"}, fallback=repr)
        return {kind: part.spec() for kind, part in self.parts()._asdict().items()} | plain
