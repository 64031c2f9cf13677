"""Options that more than one command may take, and what they do."""

import csv
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cgsearch.errors import UserError, unknown

if TYPE_CHECKING:
    from cgsearch.result import Result

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

VIEW = ("magnified", "around", "min_probability")  # the `result_options` that say what is shown
RESULT_FORMATS = ".json, .csv, .html, .svg, .png, .dot, .graphml, .gml (DoWhy) or .dagitty"

preset = click.option("--preset", metavar="NAME", help="A published recipe: pena-hsic or pena-bic.")
seed = click.option("--seed", type=int, metavar="N", help="Fixes every random choice.  [default: 0]")
part_settings = click.option(
    "--set",
    "changes",
    metavar="PART.SETTING=VALUE",
    multiple=True,
    help="Change a part's setting, as in score.penalty=3. May be repeated.",
)


def column_list(context: click.Context, option: click.Parameter, values: Sequence[str]) -> list[str] | None:
    """Names parted by commas. As in a CSV file, a name that holds a comma stands in double quotes."""
    rows = csv.reader([line for value in values for line in value.splitlines(True)], skipinitialspace=True)
    return [name for row in rows for name in row if name] if values else None


def column_types(context: click.Context, option: click.Parameter, values: Sequence[str]) -> dict[str, str] | None:
    entries = column_list(context, option, values) or []
    if malformed := [entry for entry in entries if "=" not in entry]:
        raise click.BadParameter(f"write COLUMN=TYPE, not {malformed[0]!r}.")
    return dict(entry.rsplit("=", 1) for entry in entries) or None


def regime_targets(context: click.Context, option: click.Parameter, values: Sequence[str]) -> Any:
    """One file, or entries REGIME=COLUMN."""
    if len(values) == 1 and "=" not in values[0]:
        return values[0]
    targets = dict[str, list[str]]()
    for entry in column_list(context, option, values) or []:
        regime, equals, column = entry.rpartition("=")
        if not equals:
            raise click.BadParameter(f"write REGIME=COLUMN, not {entry!r}.")
        targets.setdefault(regime, []).extend(filter(None, [column]))
    return targets or None


def list_option(flag: str, metavar: str, text: str, parse: Callable[..., Any] = column_list) -> Decorator:
    """One that takes entries parted by commas, and may be repeated."""
    return click.option(flag, metavar=metavar, multiple=True, callback=parse, help=text)


def out_option(text: str) -> Decorator:
    return click.option("--out", "paths", metavar="FILE", type=Path, multiple=True, help=text)


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


reading_options = _together(
    list_option("--types", "A=TYPE,...", "Each a number or category.", column_types),
    click.option("--weights", metavar="COLUMN", help="Each row stands for this many cases."),
    list_option("--missing", "MARK,...", "More marks for a missing cell."),
    click.option("--blanks", type=click.Choice(["fill", "drop"]), help="Fill missing cells, or drop their rows."),
    click.option("--encoding", metavar="NAME", help="That of a text file which is not Unicode, such as cp1251."),
)
result_options = _together(
    out_option(f"Also save as {RESULT_FORMATS}. May be repeated."),
    click.option("--magnified", is_flag=True, help="Draw each variable's error as a node of its own."),
    click.option("--around", metavar="COLUMN", help="Show only the edges at this column."),
    click.option(
        "--min-probability", type=click.FloatRange(0, 1), default=0.0, metavar="P", help="Hide less probable edges."
    ),
)


def input_files(data: str, options: dict[str, Any]) -> list[str]:
    """The files that a search reads, which no output may overwrite."""
    return [file for file in (data, options["knowledge"], options["targets"]) if isinstance(file, str)]


def choose_parts(options: dict[str, Any], changes: Iterable[str]) -> dict[str, Any]:
    """The options that were given, with each PART.SETTING=VALUE worked into its part. VALUE is read as YAML."""
    from cgsearch.registry.catalogue import KINDS
    from cgsearch.support.yaml import parse_yaml

    options = {name: value for name, value in options.items() if value is not None}
    for change in changes:
        key, equals, value = change.partition("=")
        kind, _, setting = key.strip().partition(".")
        if not (equals and setting):
            raise UserError(f"Write --set PART.SETTING=VALUE, as in score.penalty=3, not {change!r}.")
        if kind not in KINDS:
            raise unknown("part", kind, KINDS)
        part = options.get(kind) or {}
        part = {"name": part} if isinstance(part, str) else part
        options[kind] = part | {setting.replace("-", "_"): parse_yaml(value, f"--set {key}").data}
    return options


def save_and_print(
    result: "Result", paths: Iterable[Path], magnified: bool, around: str | None, min_probability: float
) -> None:
    """A closed pipe does not cost the files, nor a full disk or a misspelt column the printed result."""
    from cgsearch.reports.focus import Focus
    from cgsearch.reports.text import to_text

    text = str(result)
    try:
        for path in sorted(paths, key=lambda path: path.suffix.lower() != ".json"):  # the rest can be made from that
            result.save(path, magnified, around, min_probability)
        text = to_text(result.record, Focus(around, min_probability))
    finally:
        click.echo(text)
