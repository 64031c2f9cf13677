"""Makes the runs of an experiment that its folder lacks, and sums them all up."""

from collections.abc import Collection, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from cgsearch.errors import UserError, unknown
from cgsearch.execution import spread
from cgsearch.execution.processes import cores
from cgsearch.studies.running.folder import Folder
from cgsearch.studies.running.launching import Outcome, perform
from cgsearch.studies.running.processes import Pool
from cgsearch.studies.spec.experiment import Experiment, Outline, Run
from cgsearch.studies.summary.page import render
from cgsearch.support.files import FilePath


def run_experiment(
    experiment: Experiment, out: FilePath, methods: Collection[str] = (), retry: bool = False
) -> pd.DataFrame:
    """Bring the folder `out` up to date, and return its results.csv. See `missing_runs` for the options."""
    folder, outline = Folder(Path(out).expanduser()), experiment.outline
    runs = missing_runs(experiment, out, methods, retry)
    folder.open(experiment)
    if runs:
        folder.check_room()
    try:
        with closing((_on_ray if outline.ray else _side_by_side)(runs, outline)) as outcomes:
            for run, outcome in tqdm(outcomes, experiment.title, len(runs), leave=False, unit="run", disable=None):
                folder.keep(run, outcome)
    except UserError as error:
        raise UserError(f"{error}\nThe finished runs are kept. Mend this, and run again to make the rest.") from None
    finally:
        results = folder.tabulate(experiment.runs)
        folder.write("index.html", render(experiment, results))
    return results


def missing_runs(
    experiment: Experiment, out: FilePath, methods: Collection[str] = (), retry: bool = False
) -> list[Run]:
    """The runs that are new, have changed, or now have more time than they ran out of.

    Args:
        methods: Only those of the methods with these names.
        retry: Also those that failed or timed out.
    """
    folder, names = Folder(Path(out).expanduser()), {run.variant.name for run in experiment.runs}
    for name in set(methods) - names:
        raise unknown("method", name, names)

    def is_missing(run: Run) -> bool:
        record = folder.record(run)
        if record is None or (retry and record.status != "ok"):
            return True
        return record.status == "timeout" and record.timeout < experiment.outline.timeout

    distinct = {run.identity: run for run in experiment.runs if run.variant.name in (methods or names)}
    return list(filter(is_missing, distinct.values()))


def _side_by_side(runs: list[Run], outline: Outline) -> Generator[tuple[Run, Outcome], None, None]:
    """Threads are enough here, since each only waits for a process."""
    pool = Pool()
    threads = ThreadPoolExecutor(outline.workers or max(1, cores() // outline.cores))
    try:
        futures = {threads.submit(perform, run, outline.timeout, pool): run for run in runs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()


def _on_ray(runs: list[Run], outline: Outline) -> Generator[tuple[Run, Outcome], None, None]:
    needs = {type(part): part for run in runs for part in run.method.parts}.values()
    job = partial(_perform_on_node, timeout=outline.timeout)
    with closing(spread(job, runs, outline.workers, outline.ray, needs=needs)) as outcomes:
        yield from zip(runs, outcomes, strict=True)


def _perform_on_node(run: Run, timeout: float) -> Outcome:
    return perform(run, timeout, _node_pool())


@cache
def _node_pool() -> Pool:
    """The processes of one Ray worker. They end with it, when their input closes."""
    return Pool()
