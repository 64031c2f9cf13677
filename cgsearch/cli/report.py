"""`cgsearch report`."""

from pathlib import Path

import click

out_paths = click.option(
    "--out",
    "paths",
    metavar="FILE",
    type=Path,
    multiple=True,
    help="Also save as .json, .csv, .html, .svg, .png, .dot, .graphml, .gml (DoWhy) or .dagitty. May be repeated.",
)
magnify = click.option("--magnified", is_flag=True, help="Draw each variable's error as a node of its own.")


@click.command("report")
@click.argument("saved", metavar="RESULT.json")
@out_paths
@magnify
def command(saved: str, paths: tuple[Path, ...], magnified: bool) -> None:
    """Print a saved result again, and redraw or export it. The table itself is not needed."""
    from cgsearch.output.saving import check_paths
    from cgsearch.result import load

    check_paths(paths, inputs=[saved])
    result = load(saved)
    click.echo(result)
    for path in paths:
        result.save(path, magnified=magnified)
