"""Parts named as `module:Class`."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import cgsearch
from cgsearch.registry import resolve

MODULE = """
import numpy as np
import cgsearch

open("imported", "w").close()

class Cubic(cgsearch.Regressor):
    degree: int = 3

    def predict(self, inputs, target, new_inputs, seed):
        old, new = (np.hstack([x**power for power in range(self.degree + 1)]) for x in (inputs, new_inputs))
        return new @ np.linalg.lstsq(old, target)[0]

class Flat(Cubic):
    def predict(self, inputs, target, new_inputs, seed):
        return np.zeros(len(new_inputs))

def tool():
    open("called", "w").close()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "my_module.py").write_text(MODULE)
    (tmp_path / "broken_module.py").write_text("raise SystemExit(3)")
    cgsearch.simulate(nodes=3, rows=100).data.to_csv(tmp_path / "data.csv", index=False)
    monkeypatch.setattr(sys, "path", [os.path.abspath(entry) for entry in sys.path])  # noqa: PTH100
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("my_module", None)


def command(line):
    """As the installed program runs: without the working folder on Python's path."""
    done = subprocess.run([sys.executable, "-P", "-m", "cgsearch", *line.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_search_and_its_resamples_use_it_and_the_result_can_be_repeated(folder):
    command(
        "learn data.csv --regressor my_module:Cubic --set regressor.degree=2 --bootstrap 2 --workers 2 --out r.json"
    )
    (folder / "imported").unlink()
    result = cgsearch.load("r.json")
    result.save("r.html")
    assert not (folder / "imported").exists()
    spec = result.record.settings["regressor"]
    assert (spec["name"], spec["degree"], result.bootstrap.resamples) == ("my_module:Cubic", 2, 2)
    assert cgsearch.learn("data.csv", regressor=spec).score == result.score


def test_an_experiment_tells_two_classes_apart(folder):
    (folder / "study.yaml").write_text(
        "data: [{file: data.csv}]\nworkers: 1\nmetrics: [graph]\n"
        "methods:\n- score: gaussian-bic\n  regressor: [my_module:Cubic, my_module:Flat]\n"
    )
    command("run study.yaml --out out")
    cubic, flat = pd.read_csv("out/results.csv")["arrows"]
    assert cubic > flat == 0


def test_a_checkpoint_follows_the_modules_source(folder):
    def replayed():
        command("learn data.csv --score gaussian-bic --regressor my_module:Cubic --checkpoint work --out r.json")
        return cgsearch.load("r.json").counts.get("replayed", 0)

    assert not replayed() and replayed()
    (folder / "my_module.py").write_text(MODULE + "HELPER = 2\n")
    assert not replayed()


def test_an_installed_part_keeps_its_name():
    linear = type(resolve("regressor", "linear"))
    assert resolve("regressor", f"{linear.__module__}:{linear.__name__}").name == "linear"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("my_module:tool", "subclass of cgsearch.Regressor"),
        ("my_module:Cubik", "no attribute 'Cubik'"),
        ("no_module:Cubic", "no no_module.py in the working folder"),
        ("broken_module:Cubic", "SystemExit"),
        ("./my_module.py:Cubic", "no folder or .py"),
        ("my_module.py:Cubic", "no folder or .py"),
        ("my_module:", "my_module:MyClass"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_called(folder, name, cause):
    with pytest.raises(cgsearch.UserError, match=cause):
        resolve("regressor", name)
    assert not (folder / "called").exists()
