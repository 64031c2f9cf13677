"""`cgsearch learn`."""

from pathlib import Path
from typing import Any

import click

from cgsearch.cli.options import (
    VIEW,
    choose_parts,
    input_files,
    list_option,
    part_settings,
    preset,
    reading_options,
    regime_targets,
    result_options,
    save_and_print,
    seed,
)


@click.command("learn")
@click.argument("data")
@list_option("--columns", "A,B", "Use only these columns.")
@list_option("--exclude", "A,B", "Leave out these columns.")
@reading_options
@list_option("--groups", "A,B", "These label groups of rows; '' for none.")
@click.option("--regime", metavar="COLUMN", help="Says under which conditions each row was taken.")
@list_option("--targets", "REGIME=A,...|FILE", "What each regime is known to act on.", regime_targets)
@click.option("--time", metavar="COLUMN|none", help="The clock of a series.  [default: found]")
@click.option("--lags", type=int, metavar="N", help="The longest lag of a series.  [default: chosen]")
@click.option("--knowledge", metavar="FILE", help="Tiers, and required and forbidden edges.")
@click.option("--space", metavar="NAME", help="The graphs to search.  [default: cg]")
@click.option("--strategy", metavar="NAME", help="How to search.  [default: hill-climb]")
@click.option("--score", metavar="NAME", help="How to judge a graph.  [default: evidence]")
@click.option("--regressor", metavar="NAME", help="How to fit a column to its parents.  [default: sparse-gp]")
@preset
@part_settings
@seed
@click.option("--bootstrap", type=int, metavar="N", help="Repeat the search on N resamples of the rows.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Then stop, with the best graph so far.")
@click.option("--checkpoint", metavar="DIR", help="Keep the work done here, and resume from it.")
@click.option("--workers", type=int, metavar="N", help="How many share the search.  [default: one a core]")
@click.option("--ray", metavar="local|ADDRESS", help="Run on a private Ray, or on a cluster.")
@click.option("--cache-mb", type=float, metavar="MB", help="Memory for a worker's fits.  [default: 1536]")
@click.option("--progress/--no-progress", default=None, help="Show progress.  [default: on a terminal]")
@result_options
def command(data: str, paths: tuple[Path, ...], changes: tuple[str, ...], **options: Any) -> None:
    """Learn a causal graph from DATA: a CSV, TSV, Excel or Parquet table with one column for each variable.

    `cgsearch plugins` lists the spaces, strategies, scores and regressors, with their settings.
    """
    from cgsearch.learning import learn
    from cgsearch.reports.saving import check_paths

    view = {name: options.pop(name) for name in VIEW}
    check_paths(paths, inputs=input_files(data, options))
    save_and_print(learn(data, **choose_parts(options, changes)), paths, **view)
