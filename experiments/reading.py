"""Time and peak memory of reading and checking large tables. Run as `python experiments/reading.py`."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cgsearch.tables import prepare

CASES = [
    (1_000_000, 20, "plain"),
    (1_000_000, 20, "decimal commas"),
    (1_000_000, 20, "spaces"),
    (10_000, 1_000, "plain"),
]


def write(path: Path, rows: int, columns: int, style: str) -> None:
    """Each column depends on the one before, and the last is the sum of the first two."""
    values = np.random.default_rng(0).normal(size=(columns, rows)).cumsum(axis=0)
    values[-1] = values[0] + values[1]
    pyarrow.csv.write_csv(pa.table({f"x{i}": column.round(6) for i, column in enumerate(values)}), path)
    marks = {"plain": b",.", "decimal commas": b";,", "spaces": b" ."}[style]
    path.write_bytes(path.read_bytes().translate(bytes.maketrans(b",.", marks)))


def measure(path: Path) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    prepared = prepare(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{wall:.1f} s, {cpu:.1f} s of CPU, {peak:,.0f} MiB at peak, exact relations {prepared.determined}"


if __name__ == "__main__":
    fresh_processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh_processes as pool:
        file = Path(folder, "table.csv")
        for rows, columns, style in CASES:
            pool.submit(write, file, rows, columns, style).result()
            figures = pool.submit(measure, file).result()
            print(f"{rows:,} x {columns:,}, {style}, {file.stat().st_size >> 20} MiB: {figures}")
