import json
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cgsearch import Settings
from cgsearch.cli import COMMANDS, main
from cgsearch.cli.learn import command as learn_command


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b, noise, other = np.random.default_rng(0).normal(size=(4, 100))
    values = np.column_stack([a, b, a + b + noise, other, np.ones(100)])
    np.savetxt("data.csv", values, delimiter=",", header='a,"b, mean",c,other,flat', comments="")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def modules_after(code):
    done = subprocess.run(
        [sys.executable, "-c", f"import sys\n{code}\nprint('\\n', *sys.modules)"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split()), done


def test_every_setting_is_an_option():
    assert set(Settings.model_fields) <= {parameter.name for parameter in learn_command.params}


def test_the_help_gives_the_real_defaults():
    defaults = Settings().record()
    shown = {option.name: re.search(r"default: (\S+)]", option.help) for option in learn_command.params[1:]}
    for name in [*Settings().parts()._fields, "seed", "cache_mb"]:
        default = defaults[name]["name"] if isinstance(defaults[name], dict) else f"{defaults[name]:g}"
        assert shown[name][1] == default


@pytest.mark.parametrize("name", ["two words", "b, mean", '5" disk', "it's $HOME"])
def test_the_columns_to_exclude_can_be_pasted_into_a_shell(name):
    table = pd.read_csv("data.csv")[["a", "c", "other"]]
    table.assign(**{name: table.other[:20]}).to_csv("gaps.csv", index=False)
    advice = run("learn", "gaps.csv", "--blanks=drop").stderr.partition(" rows with ")[2]
    assert run("learn", "gaps.csv", *shlex.split(advice)).stdout.startswith("gaps.csv: 3 variables, 100 rows")


def test_a_name_cannot_steer_the_terminal_through_a_notice_or_an_error(caplog):
    pd.read_csv("data.csv").rename(columns={"flat": "\x1b[2J"}).to_csv("odd.csv", index=False)
    assert run("learn", "odd.csv").exit_code == 0
    assert caplog.messages == [r"Constant, so without edges: \x1b[2J."]
    assert r"Choose from: \x1b[2J, a" in run("learn", "odd.csv", "--exclude", "z").stderr


def test_options_reach_the_search_and_the_file(tmp_path):
    options = "--preset pena-bic --space dag --set strategy.draws=200 --regressor linear --set regressor.folds=3"
    outcome = run(
        "learn", "data.csv", "--columns", 'a, "b, mean"', "--columns", "c", *options.split(), "--out", "r.json"
    )
    saved = json.loads((tmp_path / "r.json").read_text())
    assert outcome.exit_code == 0 and "b, mean" in outcome.stdout
    assert {(edge["source"], edge["target"]) for edge in saved["edges"]} == {("a", "c"), ("b, mean", "c")}
    assert saved["settings"]["strategy"] == {"name": "random", "draws": 200}
    assert saved["settings"]["regressor"]["folds"] == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lean data.csv", "nearest name is 'learn'"),
        ("learn missing.csv", "missing.csv"),
        ("learn data.csv --space dags", "nearest name is 'dag'"),
        ("learn data.csv --columns a,othr", "nearest name is 'other'"),
        ("learn data.csv --set penalty=3", "PART.SETTING=VALUE"),
        ("learn data.csv --set scor.penalty=3", "nearest name is 'score'"),
        ("learn data.csv --set score.penalti=3", "nearest name is 'penalty'"),
        ("learn data.csv --set score.penalty=high", "cannot be 'high'"),
        ("learn data.csv --set score.penalty=[", "--set score.penalty"),
        ("learn data.csv --columns=", "columns to use is empty"),
        ("learn data.csv --types a", "COLUMN=TYPE"),
        ("learn data.csv --strategy exhaustive --set strategy.max-graphs=10", "1,688 graphs"),
        ("learn data.csv --out result.jsn", ".json"),
        ("plugins hisc", "nearest name is 'hsic'"),
    ],
)
def test_a_mistake_exits_with_status_2_and_its_cause(line, message):
    outcome = run(*line.split())
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_closed_pipe_does_not_cost_the_file(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([sys.executable, "-m", "cgsearch", "learn", "data.csv", "--out", "r.json"], stdout=writer)
    os.close(writer)
    assert json.loads((tmp_path / "r.json").read_text())["edges"]


def test_plugins_lists_parts_with_their_settings():
    listing = run("plugins").stdout
    assert all(text in listing for text in ["aadmg (cgsearch ", "draws=10000", "How many graphs", "pena-bic"])
    assert "hill-climb" not in run("plugins", "random").stdout


def test_help_loads_no_numerical_library():
    lines = [["--help"], *([name, "--help"] for name in COMMANDS)]
    loaded, _ = modules_after(f"from cgsearch.cli import main\nfor line in {lines}: main(line, standalone_mode=False)")
    assert not loaded & {"numpy", "scipy", "pandas"}


def test_a_default_run_loads_no_heavy_library_and_keeps_notices_off_standard_output():
    loaded, done = modules_after("from cgsearch.cli import main\nmain(['learn', 'data.csv'], standalone_mode=False)")
    assert not loaded & {"sklearn", "scipy.stats", "networkx", "matplotlib", "jinja2", "ray", "lightgbm"}
    assert "flat" in done.stderr and done.stderr.strip() not in done.stdout
