"""What happens before Ray runs. Ray's start is replaced here, so nothing is contacted."""

import ntpath
import posixpath
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import cgsearch
from cgsearch.errors import UserError
from cgsearch.execution import ray_session

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
[RAY] = [needed for needed in map(Requirement, PROJECT["dependencies"]) if needed.name == "ray"]


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_wheel"),
    [
        ("linux", "x86_64", "3.11", True),
        ("linux", "aarch64", "3.14", True),
        ("darwin", "arm64", "3.13", True),
        ("win32", "AMD64", "3.14", True),
        ("darwin", "x86_64", "3.12", False),
        ("win32", "ARM64", "3.12", False),
        ("linux", "ppc64le", "3.12", False),
        ("linux", "x86_64", "3.15", False),
    ],
)
def test_ray_is_required_only_where_it_has_a_wheel(system, machine, python, has_wheel):
    environment = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    assert RAY.marker.evaluate(environment) == has_wheel


def test_no_later_ray_is_allowed_than_the_one_tested():
    ray = pytest.importorskip("ray")
    major, minor, *_ = ray.__version__.split(".")
    assert ray.__version__ in RAY.specifier and f"{major}.{int(minor) + 1}" not in RAY.specifier


def test_without_ray_a_search_runs_and_the_option_explains_itself(tmp_path):
    cgsearch.simulate(nodes=3, rows=100).data.to_csv(tmp_path / "data.csv", index=False)
    program = "import sys; sys.modules['ray'] = None; import cgsearch.cli; cgsearch.cli.main()"
    command = [sys.executable, "-c", program, "learn", tmp_path / "data.csv"]
    subprocess.run(command, check=True, capture_output=True)
    refused = subprocess.run([*command, "--ray", "local"], capture_output=True, text=True)
    assert refused.returncode == 2 and "Ray is not installed" in refused.stderr


@pytest.mark.parametrize("paths", [posixpath, ntpath], ids=["posix", "windows"])
def test_a_private_ray_finds_the_file_that_keeps_it_from_the_clouds(paths, monkeypatch, tmp_path):
    seen = {}

    def init(runtime_env, **options):
        seen.update(runtime_env["env_vars"], found=Path(paths.expanduser("~/ray_bootstrap_config.yaml")).exists())

    monkeypatch.setattr(pytest.importorskip("ray"), "init", init)
    homes = dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path))
    for name, home in homes.items():
        monkeypatch.setenv(name, home)
    with ray_session("local"):
        assert seen == homes | {"found": True}


def test_a_cluster_of_another_version_is_a_clear_error(monkeypatch):
    def init(**options):
        from ray._private.utils import check_version_info

        check_version_info({"ray_version": "2.9.0", "python_version": "3.10.1"}, "this node")

    monkeypatch.setattr(pytest.importorskip("ray"), "init", init)
    monkeypatch.setattr("cgsearch.execution.cluster.session._knock", lambda address: None)
    with pytest.raises(UserError, match=r"(?s)Cannot join.*Ray: 2\.9\.0.*Python: 3\.10\.1"), ray_session("127.0.0.1:1"):
        pass
