"""Curves of a metric over each number that an experiment sweeps."""

from collections.abc import Iterator
from math import ceil, isfinite
from typing import TYPE_CHECKING, Any

import pandas as pd

from cgsearch.studies.metrics import METRICS
from cgsearch.studies.spec.experiment import Level, Run
from cgsearch.studies.spec.sweeps import Variant
from cgsearch.studies.summary.sections import MARKERS, Section, means, standard_errors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 24
ACROSS = 3


def sections(runs: list[Run], results: pd.DataFrame, metric: str) -> Iterator[Section]:
    for key, curves in points(runs, results, metric).groupby("key", sort=False):
        if curves["data"].nunique() <= MOST_PANELS and curves["method"].nunique() <= len(MARKERS):
            yield Section(f"{METRICS[metric]}, by {key}", figure=_plot(curves, str(key), metric))


def points(runs: list[Run], results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The mean and its error at each x of each swept key. Data and methods are named without that key."""
    mean, error = (summary(results, metric).stack() for summary in (means, standard_errors))
    rows = []
    for cell, run in {(run.data.label, run.variant.label): run for run in runs}.items():
        if pd.notna(mean.get(cell)):
            rows += [(key, rest, cell[1], x, mean[cell], error[cell]) for key, x, rest in _swept(run.data)]
            rows += [(key, cell[0], rest, x, mean[cell], error[cell]) for key, x, rest in _swept(run.variant)]
    return pd.DataFrame(rows, columns=["key", "data", "method", "x", "mean", "error"])


def _swept(level: Level) -> Iterator[tuple[str, float, str]]:
    """Each swept number's key and value, and the level's label without it."""
    for place, choice in enumerate(level.choices):
        key, _, text = choice.partition("=")
        if isfinite(value := pd.to_numeric(text, errors="coerce")):
            yield key, value, Variant(None, level.choices[:place] + level.choices[place + 1 :]).label(level.name)


def _plot(curves: pd.DataFrame, key: str, metric: str) -> "Figure":
    """A panel for each of the data, with a line for each method and bars of one standard error."""
    from matplotlib.figure import Figure

    panels, methods = curves.groupby("data", sort=False), list(curves["method"].unique())
    down, across = ceil(len(panels) / ACROSS), min(len(panels), ACROSS)
    figure, lines = Figure(figsize=(3.6 * across, 2.8 * down), layout="constrained"), dict[str, Any]()
    for place, (data, panel) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place, xlabel=key, ylabel=metric)
        for method, line in panel.sort_values("x").groupby("method"):
            style = f"C{methods.index(method)}{MARKERS[methods.index(method)]}-"
            lines[method] = axes.errorbar(line["x"], line["mean"], line["error"], fmt=style, markersize=4, capsize=2)
        if panel["x"].max() >= 10 * panel["x"].min() > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        axes.set_title(str(data), fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(list(lines.values()), list(lines), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
