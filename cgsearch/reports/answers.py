"""The answer to a question of effect, and its wording."""

from collections.abc import Iterator
from math import floor, isfinite, log10
from pathlib import Path

from cgsearch.inference.record import Entry
from cgsearch.reports.frames import frame_to_csv
from cgsearch.reports.text import wrapped
from cgsearch.support.files import FilePath
from cgsearch.support.writing import check_outputs, write_atomically
from cgsearch.wording import listed, printable

POOR_OVERLAP = 0.05  # of the rows


class Response(Entry):
    """The effect of going to one value of the treatment from the first."""

    value: float | str
    estimate: float
    low: float
    high: float


class Effect(Entry):
    """How much setting the treatment changes the outcome's mean, with a 95% interval."""

    treatment: str
    outcome: str
    level: str | None
    """For a yes/no outcome, the value whose chance changes."""
    values: tuple[float | str, float | str]
    among: str
    estimate: float
    """NaN if the effect cannot be told. The interval is then endless."""
    low: float
    high: float
    method: str
    """One of "adjustment", "instrument", "mediator" and "none"."""
    adjusted_for: list[str]
    through: list[str]
    """The instruments or mediators."""
    curve: list[Response]
    """For each category, or for doses across the data."""
    steps: list[Response]
    """In a series, the effect of setting the treatment once, on the outcome each `value` steps later."""
    range: tuple[float, float] | None
    """Of the probable graphs' estimates, if they disagree by more than chance."""
    settle: str | None
    """The fact on which they disagree most."""
    robustness: float | None
    unmatched: float
    cautions: list[str]
    graph: str
    notices: list[str]

    def save(self, path: FilePath) -> None:
        """Write all of this as .json, or the curve as .csv."""
        import pandas as pd

        check_outputs([path], (".json", ".csv"))
        if Path(path).suffix.lower() == ".csv":
            text = frame_to_csv(pd.DataFrame(map(dict, self.curve)))
        else:
            text = self.model_dump_json(indent=1) + "\n"
        write_atomically(path, text.encode())

    def __str__(self) -> str:
        first, *others = (wrapped(paragraph) for paragraph in self._paragraphs())
        tables = [self._table(f"{self.treatment} =", self.curve)] * (len(self.curve) > 2 and self.method != "none")
        tables += [self._table("Steps later:", self.steps)] * bool(self.steps)
        return "\n\n".join([first, *tables, *others])

    __repr__ = __str__

    def _paragraphs(self) -> Iterator[str]:
        x, y = self.treatment, self.outcome
        start, end = map(shown, self.values)
        if self.method == "none":
            yield f"The effect of {x} on {y} cannot be told: a hidden cause moves both, and no column gets round it."
            yield f"It would take a measure of that cause, an experiment, or a cause of {x} that acts on nothing else."
            return
        changed = f"the chance that {y} is {self.level}" if self.level else y
        among = f"among the rows with {x} = {end}" if self.among == "treated" else "on average"
        among += ", in the same step" * bool(self.steps)
        yield f"Setting {x} to {end} rather than {start} changes {changed} by {self._interval(self)} {among}."
        if self.range:
            low, high = map(self._rounded, self.range)
            yield f"The probable graphs disagree: they give {low} to {high}. To settle it, say {self.settle}."
        if self.method != "adjustment":
            how = f"{self.method}{'s' * (len(self.through) > 1)} {listed(self.through)}"
            yield f"A hidden cause moves both, so this rests on the graph's fitted model and the {how}."
        elif self.adjusted_for:
            yield f"Adjusted for what {x} does not affect, as any of it may confound: {listed(self.adjusted_for)}."
        else:
            yield f"Adjusted for nothing, as every other column may come after {x}."
        assumed = f"The interval is a 95% one. It assumes that {y} does not cause {x}"
        if self.robustness is None:
            yield f"{assumed}."
        else:
            yield (
                f"{assumed}, and that nothing outside the table moves both. To erase the effect, a hidden cause would"
                f" have to explain {self.robustness:.0%} of what is left unexplained in each."
            )
        if self.unmatched > POOR_OVERLAP:
            yield (
                f"Poor overlap: for {self.unmatched:.0%} of the rows, similar rows hardly ever have one of the two"
                " values. There the answer rests on the fitted curves alone."
            )
        yield from self.cautions

    def _table(self, title: str, rows: list[Response]) -> str:
        widest = max((len(shown(row.value)) for row in rows), default=0)
        return "\n".join(printable(f"  {title} {shown(row.value):<{widest}}   {self._interval(row)}") for row in rows)

    def _interval(self, of: "Response | Effect") -> str:
        return f"{self._rounded(of.estimate)} ({self._rounded(of.low)} to {self._rounded(of.high)})"

    def _rounded(self, value: float) -> str:
        """To about a hundredth of the interval's width."""
        width = self.high - self.low
        digits = 1 - floor(log10(width / 2)) if isfinite(width) and width else 3
        return f"{value:+z,.{max(digits, 0)}f}" if digits < 9 else f"{value:+.3g}"


def shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.6g}"
