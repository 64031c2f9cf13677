"""Tables and plots of one metric, by data and method."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from cgsearch.studies.metrics import BINS, METRICS, POOLED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKERS = "osD^vP*X<>"
MOST_PLOTTED_ROWS = 200
COSTS = {"seconds", "graphs", "terms", "fits", "cache_hits"}  # these span orders of magnitude


class Section(NamedTuple):
    title: str
    table: pd.DataFrame | None = None
    figure: "Figure | None" = None


def means(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Data by method: the weighted mean over the runs that ended well, or the pooled ratio."""
    return _estimates(results, metric)[0]


def standard_errors(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Of those means, with runs taken as independent. NaN for a single run."""
    return _estimates(results, metric)[1]


def _estimates(results: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """m = Σ part / Σ whole, and its error √(n / (n - 1) · Σ (part - m · whole)²) / Σ whole, by the delta method."""
    runs = results[results["status"] == "ok"].dropna(subset=POOLED.get(metric, metric))
    if metric in POOLED:
        part, whole = (runs[count] * runs["weight"] for count in POOLED[metric])
    else:
        part, whole = runs[metric] * runs["weight"], runs["weight"]
    cell = [runs["data"], runs["method"]]
    parts, wholes = part.groupby(cell), whole.groupby(cell)
    misses = (part - whole * parts.transform("sum") / wholes.transform("sum")).groupby(cell)
    spread = misses.std() * np.sqrt(misses.count())
    return _grid(parts.sum() / wholes.sum(), results), _grid(spread / wholes.sum(), results)


def cells(results: pd.DataFrame, metric: str, errors: bool = False) -> pd.DataFrame:
    """The means as text. A cell says so if some of its runs failed or timed out, since its mean leaves them out."""
    text = means(results, metric).map(lambda value: number(value, metric))
    if errors:
        spreads = standard_errors(results, metric).round(9)  # equal runs differ by rounding alone
        text += spreads.map(lambda error: "" if np.isnan(error) else f" ± {number(error, metric)}")
    for (data, method), runs in results[results["status"] != "ok"].groupby(["data", "method"]):
        counts = ", ".join(f"{count} {status}" for status, count in runs["status"].value_counts().items())
        text.loc[data, method] = f"{text.loc[data, method]} ({counts})".strip()
    return text


def number(value: float, metric: str = "") -> str:
    if np.isnan(value):
        return ""
    if metric in {"score", "evidence"}:
        return f"{value:,.3f}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.2f}"


def upright(table: pd.DataFrame) -> pd.DataFrame:
    """With the longer of the two lists down the side."""
    return table.T if table.shape[1] > table.shape[0] else table


def table_of(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """What a person reads of one metric. For "graph", each distinct graph and the number of runs that found it."""
    if metric != "graph":
        return upright(cells(results, metric, errors=True))
    named = results.assign(graph=results["graph"].replace("", "no edge"))
    found = named.groupby(["method", "data", "graph"], sort=False)
    return found.size().reset_index(["data", "graph"], name="runs")[["data", "runs", "graph"]]


def summarise(results: pd.DataFrame, metric: str) -> Section:
    figure = None if metric == "graph" else _plot(upright(means(results, metric)).dropna(how="all"), metric)
    return Section(METRICS[metric], table_of(results, metric), figure)


def reliability(results: pd.DataFrame) -> pd.DataFrame:
    """For each bin of probability, the arrows of all these runs, their mean probability and the share that is right."""
    rated, expected, right = (
        results.reindex(columns=[f"{count}_{name}" for name in BINS]).sum().to_numpy()
        for count in ("rated", "expected", "right")
    )
    bins = pd.Index([f"{low}% to {high}%" for low, high in BINS.values()], name="probability")
    table = pd.DataFrame({"arrows": rated.astype(int), "stated": expected, "right": right}, bins).query("arrows > 0")
    return table.assign(stated=table["stated"] / table["arrows"], right=table["right"] / table["arrows"])


def measured(results: pd.DataFrame, metrics: list[str]) -> list[str]:
    """Those of the metrics that some run has a value for."""
    return [metric for metric in metrics if metric in results and results[metric].notna().any()]


def _grid(values: pd.Series, results: pd.DataFrame) -> pd.DataFrame:
    """In the order of the experiment file."""
    rows, columns = (pd.Index(results[key].unique(), name=key) for key in ("data", "method"))
    return values.unstack().reindex(index=rows, columns=columns).astype(values.dtype)


def _plot(table: pd.DataFrame, metric: str) -> "Figure | None":
    """A dot for each cell, with one line of dots for each row."""
    from matplotlib.figure import Figure

    rows, columns = table.shape
    if not 0 < rows <= MOST_PLOTTED_ROWS or columns > len(MARKERS):
        return None
    figure = Figure(figsize=(7, 0.7 + 0.32 * rows))
    axes = figure.subplots()
    offsets = (np.arange(columns) - (columns - 1) / 2) * 0.5 / columns  # so that equal values do not hide each other
    dots = [
        axes.plot(table[name], np.arange(rows) + offset, marker, markersize=5, alpha=0.85)[0]
        for name, offset, marker in zip(table, offsets, MARKERS, strict=False)
    ]
    axes.set_yticks(range(rows), table.index)
    axes.set(ylim=(rows - 0.5, -0.5), xlabel=metric)
    if metric in COSTS and table.max(axis=None) > 30 * table.min(axis=None) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(dots, table.columns, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
