"""The report's small charts, as the coordinates that its template draws."""

from collections.abc import Sequence
from itertools import chain, cycle, product, repeat
from math import floor, isfinite, log10
from typing import NamedTuple

from cgsearch.inference.record import Curve, NodeFit, Record
from cgsearch.wording import shortened

Points = Sequence[tuple[float, float]]

LEFT, TOP, RIGHT, BOTTOM = 52, 6, 10, 36  # margins for the labels
MOST_LEVELS = 8


class Chart(NamedTuple):
    size: tuple[int, int]
    frame: tuple[int, int, int, int]
    """Left, top, right and bottom."""
    x_label: str
    y_label: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    dots: str
    line: str


class Axis:
    """Maps values, with a margin around them, onto a stretch of pixels."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min(values), max(values)
        margin = (high - low) / 20 or abs(low) / 1000 or 1.0
        self.low, self.high, self.start, self.end = low - margin, high + margin, start, end

    def __call__(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Two to four round numbers."""
        top = floor(log10(self.high - self.low))
        for power, factor in product((top, top - 1), (5, 2, 1)):
            step = factor * 10.0**power
            values = [step * index for index in range(floor(self.low / step) + 1, floor(self.high / step) + 1)]
            if len(values) > 1:
                break
        magnitude = floor(log10(max(map(abs, values))))
        style = f"z.{max(-power, 0)}f" if -4 < magnitude < 5 else f"z.{magnitude - power + 1}g"
        return [(self(value), format(value, style)) for value in values]


def curve_chart(fit: NodeFit, curve: Curve) -> Chart:
    """A parent's curve among the partial residuals."""
    target = f"chance of {fit.node} = {fit.level}" if fit.level is not None else "log " * fit.logged + fit.node
    return _chart(curve.line, curve.points, curve.parent, f"change in {target}", curve.levels, size=(320, 220))


def error_chart(fit: NodeFit) -> Chart:
    fitted = [x for x, _ in fit.residuals]
    return _chart([(min(fitted), 0.0), (max(fitted), 0.0)], fit.residuals, f"fitted {fit.node}", "error")


def trace_chart(record: Record) -> Chart | None:
    """The best score so far, as steps."""
    trace = [(tried, score) for tried, score in record.trace if isfinite(score)]
    if not trace:
        return None
    ends = [tried for tried, _ in trace[1:]] + [max(record.counts.get("graphs", 0), trace[-1][0])]
    steps = [(x, score) for (start, score), end in zip(trace, ends, strict=True) for x in (start, end)]
    return _chart(steps, trace, "graphs tried", "best score", size=(520, 200))


def _chart(
    line: Points,
    dots: Points,
    x_label: str,
    y_label: str,
    levels: Sequence[str] = (),
    size: tuple[int, int] = (236, 160),
) -> Chart:
    """With levels, the line is a bar for each category."""
    if levels:
        line = [(x + side, y) for x, y in line for side in (-0.4, 0.4)]
    right, bottom = size[0] - RIGHT, size[1] - BOTTOM
    xs, ys = zip(*line, *dots, strict=True)
    across, up = Axis(xs, LEFT, right), Axis(ys, bottom, TOP)
    x_ticks = across.ticks()
    if levels:
        letters = max(size[0] // 9 // len(levels), 1)
        labels = (shortened(level, letters) for level in levels)
        x_ticks = [(across(code), label) for code, label in enumerate(labels) if len(levels) <= MOST_LEVELS]
    pen = cycle("ML") if levels else chain("M", repeat("L"))
    return Chart(
        size,
        (LEFT, TOP, right, bottom),
        x_label,
        y_label,
        x_ticks,
        up.ticks(),
        "".join(f"M{across(x):.0f} {up(y):.0f}h0" for x, y in dots),
        "".join(f"{move}{across(x)} {up(y)}" for move, (x, y) in zip(pen, line, strict=False)),
    )
