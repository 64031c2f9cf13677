"""`cgsearch report`."""

from pathlib import Path

import click

from cgsearch.cli.options import magnify, out_paths, save_and_print


@click.command("report")
@click.argument("saved", metavar="RESULT.json")
@out_paths
@magnify
def command(saved: str, paths: tuple[Path, ...], magnified: bool) -> None:
    """Print a saved result again, and redraw or export it. The table itself is not needed."""
    from cgsearch.reports.saving import check_paths
    from cgsearch.result import load

    check_paths(paths, inputs=[saved])
    save_and_print(load(saved), paths, magnified)
