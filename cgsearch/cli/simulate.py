"""`cgsearch simulate`."""

from pathlib import Path
from typing import Any, get_args

import click

from cgsearch.errors import UserError
from cgsearch.models.simulation import Simulation, simulate


def _settings() -> list[click.Parameter]:
    return [
        click.Option(
            [f"--{name.replace('_', '-')}"],
            type=click.Choice(get_args(field.annotation)) if get_args(field.annotation) else field.annotation,
            default=field.default,
            show_default=True,
            help=field.description,
        )
        for name, field in Simulation.model_fields.items()
    ]


@click.command("simulate", params=_settings())
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the graph and the table.")
@click.option("--out", metavar="FILE", type=Path, help="The table, as .csv or .parquet.  [default: standard output]")
@click.option("--truth", metavar="FILE", type=Path, help="The true edges, as .csv.  [default: standard error]")
def command(out: Path | None, truth: Path | None, **settings: Any) -> None:
    """Draw a random causal graph, and a table from it."""
    import pandas as pd

    from cgsearch.support.writing import check_outputs, write_atomically

    check_outputs([out] if out else [], (".csv", ".parquet"))
    check_outputs([truth] if truth else [], (".csv",))
    if out and truth and out.resolve() == truth.resolve():
        raise UserError("The table and the truth need a file each.")
    data, graph = simulate(**settings)
    if out:
        content = data.to_parquet() if out.suffix.lower() == ".parquet" else data.to_csv(index=False).encode()
        write_atomically(out, content)
    else:
        click.echo(data.to_csv(index=False), nl=False)
    if truth:
        edges = [(*edge, kind) for kind in ("directed", "undirected") for edge in getattr(graph, kind)]
        frame = pd.DataFrame(edges, columns=["source", "target", "kind"])
        if "lagged" in data.attrs:
            lags: dict[Any, int] = {(a, b, "directed"): lag for a, b, lag in data.attrs["lagged"]}
            frame["lag"] = [lags.get(edge, 0) for edge in edges]
        write_atomically(truth, frame.to_csv(index=False).encode())
    else:
        click.echo(graph, err=True)
