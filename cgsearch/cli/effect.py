"""`cgsearch effect`."""

from pathlib import Path
from typing import Any

import click

from cgsearch.cli.learn import command as learn
from cgsearch.cli.options import VIEW, choose_parts, input_files, list_option, out_option

SHARED = [option for option in learn.params if option.name not in ("paths", "bootstrap", *VIEW)]


@click.command("effect")
@click.option("--treatment", metavar="X", required=True, help="The column to set.")
@click.option("--outcome", metavar="Y", required=True, help="The column to watch: a number or a yes/no.")
@list_option("--values", "A,B", "From and to.  [default: quartiles]")
@click.option("--among", metavar="all|treated", help="The rows to average over.  [default: all]")
@click.option("--graph", metavar="TEXT", help='Your own, such as "z -> x -> y; z -> y".  [default: it is learnt]')
@out_option("Also save as .json, or a .csv curve.")
def command(data: str, paths: tuple[Path, ...], changes: tuple[str, ...], **options: Any) -> None:
    """Tell how much setting one column of DATA changes another, with a 95% interval."""
    from cgsearch.effects import effect
    from cgsearch.support.writing import check_outputs

    check_outputs(paths, (".json", ".csv"), inputs=input_files(data, options))
    click.echo(answer := effect(data, **choose_parts(options, changes)))
    for path in paths:
        answer.save(path)


command.params += SHARED
