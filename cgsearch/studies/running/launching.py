"""One run: hands a table to a method's process, and judges what comes back."""

import errno
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.named import Graph
from cgsearch.inference.record import Record
from cgsearch.models.simulation import Simulation, simulate
from cgsearch.studies.cases import Sample
from cgsearch.studies.effects import random_question
from cgsearch.studies.metrics import Edge, Lagged, by_lag
from cgsearch.studies.running.processes import Launch, Pool, Process
from cgsearch.studies.spec.experiment import Run
from cgsearch.tables import TableOptions

SERVE = sys.executable, "-P", "-m", "cgsearch.studies.running.serve"
WARM_UP_SECONDS = 120.0  # for a process to start, unless the experiment's time-out is longer
WARM_UP_ROWS = 200
DISK_FULL = [os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT)]
TABLE_OPTIONS = {*TableOptions.model_fields, "knowledge"}


class Answer(BaseModel):
    """What a method prints."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    directed: list[Edge] = []
    undirected: list[Edge] = []
    lagged: list[Lagged] = []
    decided: list[Edge] | None = None
    effect: float | None = None
    interval: tuple[float, float] | None = None
    seconds: float | None = None
    error: str | None = None
    figures: dict[str, float] = {}
    result: str | None = None


class RunRecord(BaseModel):
    """What is kept of a run."""

    model_config = ConfigDict(ser_json_inf_nan="strings", defer_build=True)

    format: Literal[1] = 1
    status: Literal["ok", "failed", "timeout"]
    message: str = ""
    timeout: float
    metrics: dict[str, float] = {}
    directed: list[Edge] = []
    undirected: list[Edge] = []


class Outcome(NamedTuple):
    record: RunRecord
    files: dict[str, str]
    """To be kept beside the record."""


def perform(run: Run, timeout: float, pool: Pool) -> Outcome:
    """A fault of the method is told in the record. One of the disk raises `UserError`, so that no record is kept."""
    log, result = list[str](), None
    try:
        with TemporaryDirectory(prefix="cgsearch-") as scratch:
            sample = run.case.sample(run.seed)
            launch, request, nodes = _hand_over(run, sample, run.method.options, Path(scratch))
            with pool.lend(launch, log) as process:
                if request is not None and run.method.identity not in process.warmed:
                    _warm_up(run, sample, process, max(timeout, WARM_UP_SECONDS), Path(scratch, "warm-up"))
                answer = _read(process.ask(request, timeout), nodes)
                measured = {"seconds": process.seconds, "peak_mb": process.peak / 2**20}
        record, result = _judge(answer, sample, measured, timeout), answer.result
    except TimeoutError:
        record = RunRecord(status="timeout", message=f"Ended after {timeout:g} s.", timeout=timeout)
    except (UserError, OSError) as error:
        if _is_the_disks(error):
            raise UserError(f"A run of {run.variant.label!r} could not write its files: {error}") from None
        record = RunRecord(status="failed", message=str(error), timeout=timeout)
    return Outcome(record, {name: text for name, text in [("result.json", result), ("log.txt", "".join(log))] if text})


def _is_the_disks(error: Exception) -> bool:
    """Whether our own scratch files failed, or the method's last words tell of a full disk."""
    return not isinstance(error, UserError | ChildProcessError) or any(words in str(error) for words in DISK_FULL)


def _hand_over(
    run: Run, sample: Sample, options: dict[str, Any], scratch: Path
) -> tuple[Launch, dict[str, Any] | None, list[str] | None]:
    """The process to use, the request for it, and the names that its answer may hold (None for cgsearch's own)."""
    call: str = run.method.call
    if call == "command":
        frame, file = sample.frame(), str(scratch / "data.csv")
        frame.to_csv(file, index=False)
        arguments = [part.replace("{data}", file).replace("{seed}", str(run.seed)) for part in options["arguments"]]
        once = any("{data}" in part for part in options["arguments"])
        launch = Launch(tuple(arguments), run.method.folder, run.cores)
        question = {"question": sample.asked.for_peer(list(frame), sample.truth)} if sample.asked else {}
        if once and question:
            raise UserError("A question of effect comes with a request on standard input, so leave out {data}.")
        return launch, None if once else {"data": file, "seed": run.seed, **question}, list(frame)

    if sample.asked and call != "orient":
        call, options = "effect", options | sample.asked.question()
    data = sample.frame() if call == "orient" else sample.data
    if call != "orient":
        options = {"workers": run.cores, **sample.options, **options}
    request: dict[str, Any] = {"call": call, "options": options | {"seed": run.seed}}
    if isinstance(data, pd.DataFrame):
        data.to_pickle(scratch / "frame.pickle")
        request["frame"] = str(scratch / "frame.pickle")
    else:
        request["file"] = str(data)
    return Launch((*SERVE, str(run.method.folder)), None, run.cores), request, None


def _warm_up(run: Run, sample: Sample, process: Process, timeout: float, scratch: Path) -> None:
    """Run the method on a small table, so that its imports and first calls are not timed. The answer is ignored."""
    call = run.method.call
    data, truth = simulate(rows=WARM_UP_ROWS, nodes=2 if call == "orient" else 3)
    options = {key: value for key, value in run.method.options.items() if key not in TABLE_OPTIONS}
    options |= {"graph": str(truth)} if call == "evaluate" else {"bootstrap": 0} if call == "learn" else {}
    asked = sample.asked and random_question(Simulation(rows=WARM_UP_ROWS, nodes=3), 0, "number")
    scratch.mkdir()
    process.ask(_hand_over(run, Sample(data, truth, asked=asked), options, scratch)[1], timeout)
    process.warmed.add(run.method.identity)
    process.log.clear()


def _read(reply: str, nodes: list[str] | None) -> Answer:
    try:
        answer = Answer.model_validate_json(reply)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise UserError(f"Cannot read the answer {reply.strip()[:80]}: {place} {fault['msg']}.") from None
    if answer.error is not None:
        raise UserError(answer.error)
    if nodes is not None:
        edges = answer.directed + answer.undirected + [(a, b) for a, b, _ in answer.lagged]
        for name in {name for edge in edges for name in edge}.difference(nodes):
            raise unknown("column in the answer", name, nodes)
    return answer


def _judge(answer: Answer, sample: Sample, measured: dict[str, float], timeout: float) -> RunRecord:
    found = Graph((), {*answer.directed, *((a, b) for a, b, _ in answer.lagged if a != b)}, answer.undirected)
    metrics = answer.figures | measured | ({} if answer.seconds is None else {"seconds": answer.seconds})
    if sample.asked:
        if answer.effect is None:
            raise UserError("The answer has no effect.")
        metrics |= sample.asked.judge(answer.effect, answer.interval)
        return RunRecord(status="ok", timeout=timeout, metrics=metrics)
    try:
        edges = Record.model_validate_json(answer.result).edges if answer.result else []
    except ValidationError:  # an outside method's result may have any form
        edges = []
    metrics |= sample.judge(found, answer.decided, [edge for edge in edges if edge.source != edge.target])
    if sample.truth is not None and sample.lagged is not None:
        metrics |= by_lag(Graph((), answer.directed, answer.undirected), answer.lagged, sample.truth, sample.lagged)
    return RunRecord(
        status="ok", timeout=timeout, metrics=metrics, directed=found.directed, undirected=found.undirected
    )
