"""The command line. The command NAME is the click command `command` in `cli/NAME.py`, imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from cgsearch.errors import UserError, unknown

COMMANDS = {
    "learn": "Learn a causal graph from a table.",
    "effect": "Tell how much setting one column changes another.",
    "whatif": "Say what a saved result expects if some columns are set.",
    "pair": "Tell cause from effect in two columns.",
    "report": "Print, redraw or export a saved result.",
    "run": "Run the experiment that a YAML file describes.",
    "simulate": "Draw a random causal graph, and a table from it.",
    "plugins": "List the installed spaces, strategies, scores and regressors.",
}


class Mistake(click.ClickException):
    exit_code = 2


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise unknown("command", cmd_name, COMMANDS)
        return import_module(f"{__name__}.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise Mistake(str(error)) from None


@click.group("cgsearch", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cgsearch")
def main() -> None:
    """Learn causal graphs from a table: what causes what, and what only shares hidden influences."""
