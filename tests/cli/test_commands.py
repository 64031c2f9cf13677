import re
import subprocess
import sys

import numpy as np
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


@pytest.mark.parametrize("command", [["learn"], ["effect", "--treatment=a", "--outcome=c"]])
def test_a_file_of_targets_is_not_overwritten(tmp_path, command):
    (tmp_path / "targets.csv").write_text("regime,target\n1,a\n")
    outcome = run(*command, "data.csv", "--regime=other", "--targets=targets.csv", "--out=targets.csv")
    assert outcome.exit_code == 2 and "it is an input of this run" in outcome.stderr
