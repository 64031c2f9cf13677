"""The options of `orient`."""

from typing import Any

from pydantic import Field

from cgsearch.settings import Options, Parts, Settings


class PairSettings(Options):
    """Validated once for Python, the command line and YAML. Parts are given as in `learn`."""

    score: Any = None
    """How to judge a direction. The default is evidence."""
    regressor: Any = None
    """How to fit one column to the other. The default is sparse-gp."""
    preset: str | None = None
    """Take the score and regressor from a published recipe."""
    threshold: float | None = Field(None, ge=0, allow_inf_nan=False)
    """Answer "?" unless one direction leads by more. By default it is calibrated for `evidence`, and otherwise 0."""
    reuse_fits: bool = False
    """Keep the fits in this process, up to 256 MB, so that another score on the same pair need not repeat them."""
    seed: int = 0
    """Fixes every random choice."""

    def parts(self) -> Parts:
        return self.for_graphs().parts()

    def for_graphs(self) -> Settings:
        return Settings.of(score=self.score, regressor=self.regressor, preset=self.preset, seed=self.seed)
