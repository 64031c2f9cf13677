"""Time every feature through Python, the command line and YAML, on tables of four sizes.

Each run is a new process, so times include start-up. Run it on an idle machine. The times go to
out/features/results.csv, from which `make tables` writes the table in docs/benchmarks.md.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import click
import pandas as pd
import psutil

import cgsearch

RESULTS = Path(__file__).resolve().parent.parent / "out" / "features" / "results.csv"
SIZES = {
    "small": {"rows": 300, "nodes": 5},
    "large": {"rows": 3000, "nodes": 15},
    "long": {"rows": 30_000, "nodes": 15},
    "wide": {"rows": 3000, "nodes": 150},
}
KINDS = {
    "groups": {"group_size": 10, "traits": 0.2},
    "series": {"lags": 2},
    "regimes": {"regimes": 3},
    "blanks": {"blanks": 0.1},
    "categories": {"categorical": 1},
}
SLOW = 8  # seconds
SEED = 2000  # one that no tuning has seen


def features(columns):
    """The options of `learn` for each feature. Those that search all or most graphs get four columns."""
    four = {"columns": columns[:4]}
    return {
        "default": {},
        **{f"space {name}": {"space": name} for name in ("dag", "aadmg")},
        "strategy mcmc": {"strategy": "mcmc"},
        "strategy random": {"strategy": "random", **four},
        "strategy exhaustive": {"strategy": "exhaustive", **four},
        **{f"score {name}": {"score": name} for name in ("gaussian-bic", "entropy", "hsic")},
        "score dhsic": {"score": "dhsic", **four},
        **{f"regressor {name}": {"regressor": name} for name in ("linear", "gp", "random-forest")},
        **{f"preset {name}": {"preset": name, **four} for name in ("pena-bic", "pena-hsic")},
        "knowledge": {"knowledge": "knowledge.yaml"},
        "bootstrap of 10": {"bootstrap": 10},
        "checkpoint": {"checkpoint": "checkpoint"},
        "private Ray": {"ray": "local"},
        **{kind: {} for kind in [*KINDS, "twenty labels"]},
        "regimes": {"regime": "regime"},
    }


def table_for(feature, size):
    table, _ = cgsearch.simulate(space="cg", seed=SEED, **SIZES[size], **KINDS.get(feature, {}))
    if feature == "twenty labels":
        return table.apply(pd.qcut, q=20, labels=[f"kind {letter}" for letter in ascii_lowercase[:20]])
    return table


def python(code):
    return [sys.executable, "-c", f"import cgsearch, pandas; {code}"]


def command(*arguments):
    return [sys.executable, "-m", "cgsearch", *arguments]


def study(method, asked=(), **top):
    """The text of an experiment of one run. JSON is YAML."""
    data = {"file": "table.csv", "columns": method.pop("columns", None), **dict(asked)}
    return json.dumps({"data": [data], "methods": [method], "cores": psutil.cpu_count(), **top})


def jobs(columns):
    """For each feature, what each way in runs: a command, or the text of an experiment."""
    for feature, options in features(columns).items():
        flags = [f"--{key}={','.join(value) if key == 'columns' else value}" for key, value in options.items()]
        ways = {
            "Python": python(f"cgsearch.learn('table.csv', **{options})"),
            "CLI": command("learn", "table.csv", *flags),
        }
        if "checkpoint" not in options:  # an experiment resumes by whole runs
            method = dict(options)
            ways["YAML"] = study(method, ray=method.pop("ray", None))
        yield feature, ways
    for extension in ("html", "png"):
        saving = python(f"cgsearch.learn('table.csv').save('result.{extension}')")
        yield (
            f"default, saved as {extension}",
            {"Python": saving, "CLI": command("learn", "table.csv", f"--out=result.{extension}")},
        )
    x, y = columns[:2]
    yield (
        "pair",
        {
            "Python": python(f"table = pandas.read_csv('table.csv'); cgsearch.orient(table['{x}'], table['{y}'])"),
            "CLI": command("pair", "table.csv", f"--columns={x},{y}"),
            "YAML": study({"orient": {}, "columns": [x, y]}),
        },
    )
    yield (
        "effect",
        {
            "Python": python(f"cgsearch.effect('table.csv', '{x}', '{y}')"),
            "CLI": command("effect", "table.csv", f"--treatment={x}", f"--outcome={y}"),
            "YAML": study({}, {"effect": {"treatment": x, "outcome": y, "is": 0}}),  # only the time counts
        },
    )
    yield (
        "default, and what if",
        {"Python": python(f"cgsearch.learn('table.csv').model.sample(10_000, do={{'{x}': 1}})")},
    )
    one_arrow = f"{x} -> {y}"
    yield (
        "evaluate",
        {"Python": python(f"cgsearch.evaluate('table.csv', '{one_arrow}')"), "YAML": study({"graph": one_arrow})},
    )


def measure(job, table, limit):
    """The seconds that a job takes in a folder of its own; infinite if it passes the limit."""
    with TemporaryDirectory() as name:
        folder, half = Path(name), table.shape[1] // 2
        table.to_csv(folder / "table.csv", index=False)
        (folder / "knowledge.yaml").write_text(
            json.dumps({"tiers": [[*table.columns[:half]], [*table.columns[half:]]]})
        )
        if isinstance(job, str):
            (folder / "study.yaml").write_text(job)
            job = command("run", "study.yaml", "--out=out")
        start = time.monotonic()
        with psutil.Popen(job, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            try:
                _, errors = process.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                for member in [*process.children(recursive=True), process]:
                    member.kill()
                return float("inf")
        seconds = time.monotonic() - start
        runs = folder / "out" / "results.csv"
        if process.returncode or (runs.exists() and pd.read_csv(runs)["status"].ne("ok").any()):
            raise click.ClickException(f"{job} failed:\n{errors}")
        return seconds


@click.command(help=__doc__)
@click.option("--size", "sizes", type=click.Choice(list(SIZES)), multiple=True, default=list(SIZES))
@click.option("--only", default="", help="Only the features whose name holds this text. Nothing is then saved.")
@click.option("--limit", default=40.0, show_default=True, help="Seconds after which a feature is given up.")
def main(sizes, only, limit):
    rows, slow = [], set()
    for size in sizes:
        columns = list(table_for("default", size))
        for feature, ways in jobs(columns):
            if (
                only not in feature
                or feature in slow
                or (size == "wide" and "columns" in features(columns).get(feature, ()))
            ):
                continue
            for way, job in ways.items():
                seconds = measure(job, table_for(feature, size), limit)
                shown = f"{seconds:.1f}" if seconds <= limit else f"over {limit:.0f}"
                rows.append({"feature": feature, "size": size, "way": way, "seconds": shown})
                click.echo(f"{size:6} {feature:28} {way:7} {shown}")
                slow |= {feature} if size == "large" and seconds > SLOW else set()
                if seconds > SLOW or size in ("long", "wide"):
                    break  # the other ways run the same search
    if not only:
        RESULTS.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(rows).to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
