"""The summary of an experiment, as one self-contained page."""

from base64 import b64encode
from collections.abc import Iterator
from importlib.resources import files
from io import BytesIO
from typing import TYPE_CHECKING

import pandas as pd

from cgsearch.studies.spec.experiment import Experiment
from cgsearch.studies.spec.methods import versions
from cgsearch.studies.summary import curves, pairs
from cgsearch.studies.summary.sections import Section, measured, number, reliability, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def render(experiment: Experiment, results: pd.DataFrame) -> str:
    from jinja2 import Environment
    from matplotlib import rc_context

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"picture": _picture, "cell": lambda cell: number(cell) if isinstance(cell, float) else cell}
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):  # a name with a $ in it stays text
        return template.render(
            title=experiment.title,
            tally=tally(experiment, results),
            versions=versions(),
            sections=list(_sections(experiment, results)),
        )


def tally(experiment: Experiment, results: pd.DataFrame) -> str:
    counts = results["status"].value_counts().to_dict() | {"not run": len(experiment.runs) - len(results)}
    return f"{len(experiment.runs):,} runs: {', '.join(f'{n:,} {status}' for status, n in counts.items() if n)}."


def _sections(experiment: Experiment, results: pd.DataFrame) -> Iterator[Section]:
    for metric in measured(results, experiment.outline.metrics):
        yield summarise(results, metric)
        if metric == "brier":
            for method, runs in results.dropna(subset="brier").groupby("method", sort=False):
                yield Section(f"How often the arrows of {method} are right", reliability(runs))
        if metric != "graph":
            yield from curves.sections(experiment.runs, results, metric)
    yield from pairs.sections(results)
    if len(faults := results[results["status"] != "ok"]):
        kinds = faults.groupby(["method", "data", "message"], sort=False)["run"].agg(runs="count", example="first")
        yield Section("Runs that failed or timed out", kinds.reset_index(["data", "message"]))


def _picture(figure: "Figure") -> str:
    figure.savefig(svg := BytesIO(), format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
