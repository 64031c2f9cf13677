"""`cgsearch report`."""

from pathlib import Path
from typing import Any

import click

from cgsearch.cli.options import result_options, save_and_print


@click.command("report")
@click.argument("saved", metavar="RESULT.json")
@result_options
def command(saved: str, paths: tuple[Path, ...], **view: Any) -> None:
    """Print a saved result again, and redraw or export it. The table itself is not needed."""
    from cgsearch.reports.saving import check_paths
    from cgsearch.result import load

    check_paths(paths, inputs=[saved])
    save_and_print(load(saved), paths, **view)
