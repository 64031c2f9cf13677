"""`cgsearch pair`."""

from pathlib import Path
from typing import Any

import click

from cgsearch.cli.options import choose_parts, list_option, out_option, part_settings, preset, reading_options, seed


@click.command("pair")
@click.argument("data")
@list_option("--columns", "X,Y", "The two columns, if DATA has more.")
@reading_options
@click.option("--score", metavar="NAME", help="How to judge a direction.  [default: evidence, fitted more closely]")
@click.option("--regressor", metavar="NAME", help="How to fit one column to the other.  [default: sparse-gp]")
@preset
@part_settings
@click.option("--threshold", type=float, metavar="LEAD", help='Answer "?" unless one direction leads by more.')
@seed
@out_option("Also save a picture of both fits (.svg, .png), or the verdict (.json). May be repeated.")
def command(data: str, paths: tuple[Path, ...], changes: tuple[str, ...], **options: Any) -> None:
    """Tell cause from effect in two columns of DATA. The first line printed is "x -> y", "x <- y" or "x ? y"."""
    from cgsearch.pairs.orienting import judge
    from cgsearch.pairs.settings import PairSettings
    from cgsearch.pairs.verdict import check_paths
    from cgsearch.tables import TableOptions, prepare

    check_paths(paths, inputs=[data])
    reading = {name: options.pop(name, None) for name in TableOptions.model_fields}
    settings = PairSettings.of(**choose_parts(options, changes))
    verdict = judge(prepare(data, **reading | {"time": "none"}), settings)
    click.echo(verdict)
    for path in paths:
        verdict.save(path)
