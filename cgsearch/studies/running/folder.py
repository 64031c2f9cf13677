"""An experiment's output folder. Each file is written whole or not at all, so a stop at any time loses no finished run.

experiment.json       the settings, with all defaults and versions
runs/RUN/run.json     the record of one run, written last; beside it result.json and log.txt, if there are any
results.csv           one row for each run
index.html            tables and plots
"""

import json
import platform
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pandas as pd
from pydantic import ValidationError

from cgsearch.errors import UserError, explaining
from cgsearch.execution.processes import cores
from cgsearch.graphs.named import Graph
from cgsearch.reports.frames import inert
from cgsearch.studies.cases import SimulatedCase
from cgsearch.studies.metrics import METRICS
from cgsearch.studies.running.launching import Outcome, RunRecord
from cgsearch.studies.spec.experiment import Experiment, Run
from cgsearch.studies.spec.methods import versions
from cgsearch.studies.spec.sweeps import flatten
from cgsearch.support.writing import write_atomically

FORMAT = 1
MOST_EDGES_IN_A_CELL = 30
LEADING = ["data", "case", "method", "seed", "status", "weight"]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def open(self, experiment: Experiment) -> None:
        """Make the folder if need be, and describe the experiment in it. Another's files are never overwritten."""
        with explaining(f"Cannot write to {self.path}"):
            self._check_owner()
            self.path.mkdir(parents=True, exist_ok=True)
        self.write("experiment.json", json.dumps(_describe(experiment), indent=1, default=str))

    def check_room(self) -> None:
        """Refuse before any run is made if it could not be kept."""
        runs = self.path / "runs"
        with explaining(f"Cannot write to {runs}"):
            runs.mkdir(exist_ok=True)
            TemporaryFile(dir=runs).close()

    def record(self, run: Run) -> RunRecord | None:
        try:
            return RunRecord.model_validate_json((self.path / "runs" / run.identity / "run.json").read_bytes())
        except (OSError, ValidationError):
            return None

    def keep(self, run: Run, outcome: Outcome) -> None:
        home = Path("runs", run.identity)
        with explaining(f"Cannot write to {self.path / home}"):
            (self.path / home).mkdir(parents=True, exist_ok=True)
            for name in "run.json", "log.txt":  # those of an earlier try
                (self.path / home / name).unlink(missing_ok=True)
        for name, text in (outcome.files | {"run.json": outcome.record.model_dump_json()}).items():
            self.write(home / name, text)

    def tabulate(self, runs: list[Run]) -> pd.DataFrame:
        """Write results.csv, with a row for each of these runs that has been made, and return it."""
        frame = pd.DataFrame([_row(run, record) for run in runs if (record := self.record(run))])
        first = [*LEADING, *(metric for metric in METRICS if metric in frame), "message", "run"]
        frame = frame.reindex(columns=[*first, *sorted(set(frame).difference(first))])
        cells = frame.map(inert).rename(columns=inert)
        self.write("results.csv", cells.to_csv(index=False, float_format="%.12g"))
        return frame

    def write(self, name: str | Path, text: str) -> None:
        write_atomically(self.path / name, text.encode())

    def _check_owner(self) -> None:
        present = [name for name in ("experiment.json", "results.csv", "index.html") if (self.path / name).exists()]
        if not present:
            return
        try:
            version = json.loads((self.path / "experiment.json").read_bytes())["cgsearch_experiment"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            foreign = self.path / present[0]
            raise UserError(f"{foreign} was not written by an experiment. Choose another folder.") from None
        if version != FORMAT:
            raise UserError(
                f"{self.path} has format {version}, and this cgsearch writes {FORMAT}. Choose another folder."
            )


def _describe(experiment: Experiment) -> dict[str, Any]:
    data, methods = dict[str, Any](), dict[tuple[str, str], Any]()
    for run in experiment.runs:
        if run.data.label not in data:
            simulated = isinstance(run.case, SimulatedCase) and {"simulate": run.case.settings.model_dump()}
            data[run.data.label] = {"name": run.data.label, **(simulated or run.data.settings)}
        methods[run.variant.label, run.method.identity] = run.method.resolved
    return {
        "cgsearch_experiment": FORMAT,
        **experiment.outline.model_dump(exclude={"data", "methods"}),
        "runs": len(experiment.runs),
        "versions": versions(),
        "machine": {"system": platform.system(), "processor": platform.machine(), "cores": cores()},
        "data": list(data.values()),
        "methods": [{"name": name, "identity": identity, **rest} for (name, identity), rest in methods.items()],
    }


def _row(run: Run, record: RunRecord) -> dict[str, Any]:
    shown = record.status == "ok" and len(record.directed) + len(record.undirected) <= MOST_EDGES_IN_A_CELL
    leading = run.data.label, run.case.name, run.variant.label, run.seed, record.status, run.case.weight
    return {
        **record.metrics,
        **dict(zip(LEADING, leading, strict=True)),
        "graph": str(Graph((), record.directed, record.undirected)) if shown else None,
        "message": record.message,
        "run": run.identity,
        **dict(flatten(run.data.settings, "data")),
        **dict(flatten(run.variant.settings, "method")),
    }
