"""The tables and plots of a study of cause-effect pairs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cgsearch.studies.summary.sections import Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPTION = "method.orient."
RATES = (0.25, 0.5, 0.75, 1.0)
MOST_CURVES = 20


def sections(results: pd.DataFrame) -> Iterator[Section]:
    """Those for the runs of `orient` that ended well on pairs whose cause is known."""
    if not {"evidence", "arrow_recall"} <= set(results):
        return
    runs = results[results["status"] == "ok"].dropna(subset=["evidence", "arrow_recall"])
    curves = {
        method if runs["data"].nunique() == 1 else data if runs["method"].nunique() == 1 else f"{method}, {data}": group
        for (data, method), group in runs.groupby(["data", "method"], sort=False)
        if len(group) > 1
    }
    if 0 < len(curves) <= MOST_CURVES:
        table = pd.DataFrame({name: accuracy_at_rates(group) for name, group in curves.items()}).T
        yield Section("Accuracy on the share of pairs with the strongest evidence", table, _plot_curves(curves))
    if len(variants := accuracy_by_choice(runs)):
        title = "Accuracy by each choice, over all the others"
        yield Section(title, summarise_choices(variants), _plot_choices(variants))


def accuracy(runs: pd.DataFrame) -> float:
    """The weighted share of pairs that the sign of the evidence gets right. A tie counts as wrong."""
    return float(np.average(runs["arrow_recall"], weights=runs["weight"]))


def decision_curve(runs: pd.DataFrame) -> pd.Series:
    """Weighted accuracy against the weighted share of pairs decided, from the strongest evidence down."""
    strength = -runs["evidence"].abs()  # equal evidence is decided together
    weight = runs["weight"].groupby(strength).sum().cumsum()
    right = (runs["weight"] * runs["arrow_recall"]).groupby(strength).sum().cumsum()
    return pd.Series((right / weight).to_numpy(), weight.to_numpy() / weight.iloc[-1])


def accuracy_at_rates(runs: pd.DataFrame) -> pd.Series:
    curve = decision_curve(runs)
    return pd.Series({f"{rate:.0%}": curve[curve.index >= rate - 1e-9].iloc[0] for rate in RATES})


def accuracy_by_choice(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each method and each choice that varies between methods: choice, option and the method's accuracy."""
    settings = runs.groupby("method", sort=False).first().filter(like=OPTION)
    accuracies = pd.Series({method: accuracy(group) for method, group in runs.groupby("method")})
    rows = [
        (choice, option, accuracies[method])
        for choice, options in _choices(settings.rename(columns=lambda name: name.removeprefix(OPTION))).items()
        for method, option in options.items()
    ]
    return pd.DataFrame(rows, columns=["choice", "option", "accuracy"])


def summarise_choices(variants: pd.DataFrame) -> pd.DataFrame:
    by_option = variants.groupby(["choice", "option"], sort=False)["accuracy"]
    return by_option.agg(mean="mean", worst="min", best="max").reset_index("option")


def _choices(settings: pd.DataFrame) -> dict[str, pd.Series]:
    """A setting that all methods have is a choice of its own. One that only some have belongs to its part's name."""
    choices = {name: settings[name].astype(str) for name in settings if settings[name].notna().all()}
    for name in settings.columns.difference(list(choices), sort=False):
        part, _, key = name.partition(".")
        given = settings[name].dropna().map(lambda value: f"{value:g}" if isinstance(value, float) else str(value))
        if part in choices:
            choices[part] = choices[part] + (f" {key}=" + given).reindex(settings.index, fill_value="")
        else:
            choices[name] = given.reindex(settings.index, fill_value="default")
    return {name: options for name, options in choices.items() if options.nunique() > 1}


def _plot_curves(curves: dict[str, pd.DataFrame]) -> "Figure":
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(7, 3.8))).subplots()
    lines = [
        axes.plot(decision_curve(runs), "-" if index < 10 else "--", drawstyle="steps-pre")[0]  # ten colours
        for index, runs in enumerate(curves.values())
    ]
    axes.set(xlim=(0, 1), xlabel="share of pairs decided", ylabel="accuracy")
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(lines, curves, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _plot_choices(variants: pd.DataFrame) -> "Figure":
    """A dot for each method under each of its options, and a bar at their mean."""
    from matplotlib.figure import Figure

    options = variants.groupby(["choice", "option"], sort=False)["accuracy"]
    colours = {choice: f"C{index}" for index, choice in enumerate(variants["choice"].unique())}
    axes = (figure := Figure(figsize=(7, 0.7 + 0.32 * len(options)))).subplots()
    for row, ((choice, _), values) in enumerate(options):
        axes.plot(values, row + np.linspace(-0.25, 0.25, len(values)), ".", color=colours[choice], alpha=0.6)
        axes.plot(values.mean(), row, "k|", markersize=16, markeredgewidth=2)
    axes.set_yticks(range(len(options)), [f"{choice}: {option}" for (choice, option), _ in options])
    axes.set(ylim=(len(options) - 0.5, -0.5), xlabel="accuracy")
    axes.axvline(0.5, color="0.7", linestyle=":")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
