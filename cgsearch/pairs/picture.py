"""Both fits of a pair, each above its errors."""

import warnings
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cgsearch.graphs.structure import Family
from cgsearch.inference.fitting import for_mechanisms
from cgsearch.models.mechanisms import fit_mechanism
from cgsearch.models.workspace import Workspace
from cgsearch.reports.legend import COLOURS
from cgsearch.reports.pictures.png import fonts_for
from cgsearch.support.arrays import Array
from cgsearch.wording import printable, shortened

if TYPE_CHECKING:
    from cgsearch.pairs.verdict import Verdict

MOST_POINTS = 1000
LONGEST_NAME = 24
MOST_LEVELS = 12
ROWS_PER_SLICE = 60
CHOSEN, OTHER, DOTS = COLOURS["supplied"], COLOURS["dependent errors"], COLOURS["undecided"]
CAPTION = (
    "Top: each fit. Bottom: its errors, with their 10th, 50th and 90th percentiles.\n"
    "In the causal direction the errors look alike from left to right."
)


def draw(verdict: "Verdict", extension: str) -> bytes:
    work = for_mechanisms(Workspace(verdict.table, verdict.regressor, verdict.settings.seed))
    x, y = map(work.table.names.index, verdict.columns)
    names = [shortened(name, LONGEST_NAME) for name in work.table.names]
    labels = [*verdict.columns, *(level for levels in work.table.levels for level in levels)]
    fonts = fonts_for(set(printable("".join(labels)) + "a")) if extension == "png" else ["DejaVu Sans", "sans-serif"]
    style: Any = {"text.parse_math": False, "text.usetex": False, "font.family": fonts, "font.size": 9}
    with rc_context(style | {"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in an SVG the viewer finds a font
        figure = Figure(figsize=(8.5, 6.8), layout="constrained")
        panels = figure.subplots(2, 2, sharex="col", height_ratios=(3, 2)).T
        for (above, below), (cause, effect), mark in zip(panels, ((x, y), (y, x)), ("->", "<-"), strict=True):
            chosen = verdict.direction == mark
            _draw_direction(above, below, work, Family(effect, (cause,)), CHOSEN if chosen else OTHER)
            above.set_ylabel(names[effect])
            below.set(xlabel=names[cause], ylabel="error")
            title = f"{names[cause]} → {names[effect]}"
            above.set_title(title + " (chosen)" * chosen, weight="bold" if chosen else "normal")
        figure.suptitle(f"{names[x]} {verdict.direction} {names[y]}    evidence {verdict.evidence:+,.4g}", size=12)
        figure.supxlabel(CAPTION, size=9)
        image = BytesIO()
        figure.savefig(image, format=extension, dpi=150, metadata={"Date": None} if extension == "svg" else {})
    return image.getvalue()


def _draw_direction(above: Axes, below: Axes, work: Workspace, family: Family, colour: str) -> None:
    table = work.table
    effect, [cause] = family
    mechanism = fit_mechanism(work, family)
    errors, inputs, outputs = mechanism.noise(table.values).draws(), table.column(cause), table.column(effect)
    across, up = _jittered(inputs, table.levels[cause], 0), _jittered(outputs, table.levels[effect], 1)
    for axes, values in (above, up), (below, errors):
        axes.plot(across[:MOST_POINTS], values[:MOST_POINTS], ".", color=DOTS, markersize=3, alpha=0.5, mew=0)
        axes.spines[["top", "right"]].set_visible(False)

    style = "o" if table.levels[cause] else "-"
    if not table.levels[effect]:
        shown = inputs.argsort()[np.linspace(0, len(inputs) - 1, 300).astype(int)]
        band = mechanism.value(table.values[shown], np.array([[-2], [0], [2]]))
        low, mean, high = band.clip(outputs.min(), outputs.max())
        above.plot(inputs[shown], mean, style, color=colour)
        if not table.levels[cause]:
            above.fill_between(inputs[shown], low, high, color=colour, alpha=0.15, linewidth=0)
    centres, percentiles = _slices(inputs, errors, bool(table.levels[cause]))
    below.plot(centres, percentiles, style, color=colour, linewidth=1.2, markersize=4)

    for axis, levels in (below.xaxis, table.levels[cause]), (above.yaxis, table.levels[effect]):
        if 0 < len(levels) <= MOST_LEVELS:
            axis.set_ticks(range(len(levels)), [shortened(level, 48 // len(levels)) for level in levels])


def _slices(inputs: Array, errors: Array, categorical: bool) -> tuple[Array, Array]:
    """The middle of each slice of the input, and three percentiles of its errors. Tied inputs stay together."""
    count = min(max(len(inputs) // ROWS_PER_SLICE, 2), 12)
    slices = inputs if categorical else np.quantile(inputs, np.arange(1, count) / count).searchsorted(inputs)
    members = [slices == label for label in np.unique(slices)]
    centres = np.array([np.median(inputs[rows]) for rows in members])
    return centres, np.array([np.percentile(errors[rows], [10, 50, 90]) for rows in members])


def _jittered(values: Array, levels: tuple[str, ...], seed: int) -> Array:
    return values + np.random.default_rng(seed).uniform(-0.25, 0.25, len(values)) if levels else values
