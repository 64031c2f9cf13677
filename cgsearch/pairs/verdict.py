"""The answer for one pair."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from cgsearch.models.regressors.base import Regressor
from cgsearch.pairs.settings import PairSettings
from cgsearch.scores.base import Score
from cgsearch.scores.evidence import Evidence
from cgsearch.support.files import FilePath
from cgsearch.support.writing import check_outputs, write_atomically
from cgsearch.tables.table import Table
from cgsearch.wording import printable

Doubt = Literal["independent", "slight", "symmetric", "exact", "unseen", "close"]

DOUBTS: dict[Doubt, str] = {
    "independent": "The data show no dependence between the columns.",
    "slight": "The dependence between the columns is too slight to orient.",
    "symmetric": "The columns are related, but in a way that reads as well backwards as forwards.",
    "exact": "Each column fixes the other exactly, so no noise is left to show a direction.",
    "unseen": "Which cells were not measured may depend on their own values, and that can feign a direction.",
    "close": "Neither direction fits clearly better.",
}


@dataclass(frozen=True)
class Verdict:
    """Which of two columns is the cause, and how strongly the data say so."""

    columns: tuple[str, str]
    """The names of x and y."""
    evidence: float
    """The score of x -> y less that of y -> x: nats, by default. Its sign is the best guess even under a "?"."""
    probability: float | None
    """That the best guess is right, given that one column causes the other. None if the score is no likelihood."""
    threshold: float
    """The size that the evidence must pass."""
    doubt: Doubt | None
    """Why the direction is "?", if it is."""
    rows: int
    notices: list[str] = field(repr=False)
    """What was done to the data."""
    settings: PairSettings = field(repr=False, compare=False)
    score: Score = field(repr=False, compare=False)
    regressor: Regressor = field(repr=False, compare=False)
    table: Table = field(repr=False, compare=False)

    @property
    def direction(self) -> Literal["->", "<-", "?"]:
        return "?" if self.doubt else "->" if self.evidence > 0 else "<-"

    def __str__(self) -> str:
        x, y = map(printable, self.columns)
        favoured = f"{x} -> {y}" if self.evidence > 0 else f"{y} -> {x}"
        lead, least = (f"{size:,.1f}" if size >= 1 else f"{size:.2g}" for size in (abs(self.evidence), self.threshold))
        unit = " nats" * isinstance(self.score, Evidence)
        lines = [f"{x} {self.direction} {y}"]
        if self.doubt:
            lines.append(DOUBTS[self.doubt])
        if self.doubt in (None, "close") and self.evidence:
            needed = f"; a verdict needs {least}" * bool(self.threshold)
            lines.append(f"On {self.rows:,} rows, {favoured} leads its reverse by {lead}{unit}{needed}.")
            lines[-1] += f" Its probability is {min(self.probability, 0.99):.0%}." if self.probability else ""
        if not self.doubt:
            lines.append("This assumes that one causes the other, and that nothing hidden drives both.")
        return "\n".join(lines)

    def save(self, path: FilePath) -> None:
        """Write a picture of both fits (.svg or .png), or the verdict as .json."""
        check_paths([path])
        extension = Path(path).suffix.lower()
        if extension == ".json":
            content = self._to_json().encode()
        else:
            from cgsearch.pairs.picture import draw

            content = draw(self, extension[1:])
        write_atomically(path, content)

    def _to_json(self) -> str:
        names = "columns", "direction", "evidence", "probability", "threshold", "doubt", "rows", "notices"
        record = {"format": 1, "kind": "pair"} | {name: getattr(self, name) for name in names}
        record["settings"] = self.settings.model_dump(mode="json", fallback=repr)
        return json.dumps(record | {"cgsearch": version("cgsearch")}, ensure_ascii=False, indent=1) + "\n"


def check_paths(paths: Iterable[FilePath], inputs: Iterable[FilePath] = ()) -> None:
    """Refuse, before any work, a path that a verdict cannot be written to."""
    check_outputs(paths, (".svg", ".png", ".json"), inputs)
