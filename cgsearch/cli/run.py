"""`cgsearch run`."""

import json
from dataclasses import replace
from pathlib import Path

import click


def _print_schema(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from cgsearch.studies.spec.schema import schema

        click.echo(json.dumps(schema(), indent=1))
        context.exit()


@click.command("run")
@click.argument("file", metavar="EXPERIMENT.yaml")
@click.option(
    "--out", metavar="DIR", type=Path, required=True, help="For results.csv, index.html and each run's files."
)
@click.option("--method", "methods", metavar="NAME", multiple=True, help="Run this method alone. May be repeated.")
@click.option(
    "--workers", metavar="N", type=click.IntRange(1), help="How many runs go at once, whatever the file says."
)
@click.option("--ray", metavar="local|ADDRESS", help="Spread the runs over a private Ray, or a cluster.")
@click.option("--retry", is_flag=True, help="Repeat the runs that failed or timed out.")
@click.option("--dry-run", is_flag=True, help="Check the file and count the runs to do, but make none.")
@click.option(
    "--schema", is_flag=True, is_eager=True, expose_value=False, callback=_print_schema, help="Print the JSON Schema."
)
def command(
    file: str, out: Path, methods: tuple[str, ...], retry: bool, dry_run: bool, **where: int | str | None
) -> None:
    """Run each method of an experiment on each of its tables. A second call makes only the runs that DIR lacks."""
    from cgsearch.studies.running.runner import missing_runs, run_experiment
    from cgsearch.studies.spec.experiment import load_experiment
    from cgsearch.studies.summary.page import tally
    from cgsearch.studies.summary.sections import measured, table_of

    experiment = load_experiment(file, methods)
    outline = experiment.outline.model_copy(update={key: value for key, value in where.items() if value is not None})
    experiment = replace(experiment, outline=outline)
    to_do = len(missing_runs(experiment, out, methods, retry))
    click.echo(f"{to_do:,} of {len(experiment.runs):,} runs to do.", err=not dry_run)
    if dry_run:
        return
    results = run_experiment(experiment, out, methods, retry)
    for metric in measured(results, [metric for metric in outline.metrics if metric != "graph"]):  # too wide
        click.echo(f"{table_of(results, metric).rename_axis(index=None, columns=metric).to_string()}\n")
    click.echo(f"{tally(experiment, results)} See {out / 'index.html'}", err=True)
    for fault in results[results["status"] == "failed"].drop_duplicates("message").head(5).itertuples():
        click.echo(f"{fault.method} failed on {fault.data}: {fault.message}", err=True)
