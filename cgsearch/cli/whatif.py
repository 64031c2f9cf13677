"""`cgsearch whatif`."""

from pathlib import Path

import click

from cgsearch.cli.options import out_option, seed
from cgsearch.errors import UserError


@click.command("whatif")
@click.argument("saved", metavar="RESULT.json")
@click.option("--do", "settings", metavar="X=VALUE", multiple=True, required=True, help="Set X. May be repeated.")
@seed
@out_option("Also save the means, as .csv.")
def command(saved: str, settings: tuple[str, ...], seed: int | None, paths: tuple[Path, ...]) -> None:
    """Say what would change if some columns were set, by the model in a saved result."""
    from cgsearch.inference.whatif import compare
    from cgsearch.reports.frames import frame_to_csv
    from cgsearch.reports.whatif import to_text
    from cgsearch.result import load
    from cgsearch.support.writing import check_outputs, write_atomically

    check_outputs(paths, (".csv",), inputs=[saved])
    result = load(saved)
    do: dict[str, str] = {}
    for setting in settings:  # a name may hold an equals sign, and so may a label
        name = max((n for n in result.record.nodes if setting.startswith(f"{n}=")), key=len, default=None)
        name = name or setting.partition("=")[0]
        if "=" not in setting or name.strip() in do:
            raise UserError(f"Write --do COLUMN=VALUE once for each column, not {setting!r}.")
        do[name.strip()] = setting[len(name) + 1 :]
    means = compare(result.model, do, seed or 0)
    click.echo(to_text(means, result.model, result.record, do))
    for path in paths:
        write_atomically(path, frame_to_csv(means).encode())
