"""A fault of the disk stops an experiment. It is never held against a method, so the runs are made next time."""

import json
import subprocess
import sys

import pytest

from cgsearch import UserError
from cgsearch.studies.running.runner import missing_runs, run_experiment

METHOD = """
import errno, os, sys
open("called", "w").close()
if sys.argv[2] == "1" and os.path.exists("full"):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
if os.path.exists("wordy"):
    print("chatter" * 10**5)
print("{}")
"""


@pytest.fixture
def study(load, tmp_path):
    def describe(rows=20, command=(sys.executable, "-S", "method.py", "{data}", "{seed}")):
        (tmp_path / "method.py").write_text(METHOD)
        data, methods = [{"simulate": {"nodes": 3, "rows": rows}}], [{"command": command}]
        return load(json.dumps({"data": data, "methods": methods, "seeds": 2, "workers": 1, "metrics": ["graph"]}))

    return describe


@pytest.mark.parametrize(("rows", "marker"), [(10_000, "plain"), (20, "wordy")], ids=["scratch table", "log"])
def test_a_file_that_does_not_fit_stops_the_command(study, tmp_path, rows, marker):
    pytest.importorskip("resource")
    experiment = study(rows)
    (tmp_path / marker).touch()
    program = "import resource as r, cgsearch.cli; r.setrlimit(r.RLIMIT_FSIZE, (10**5, 10**5)); cgsearch.cli.main()"
    command = [sys.executable, "-B", "-c", program, "run", "study.yaml", "--out", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "File too large" in done.stderr and "Traceback" not in done.stderr, done.stderr
    assert list(run_experiment(experiment, tmp_path / "out")["status"]) == ["ok"] * 2


def test_a_method_that_finds_the_disk_full_is_run_again(study, tmp_path):
    (tmp_path / "full").touch()
    with pytest.raises(UserError, match=r"(?s)No space left.*run again"):
        run_experiment(study(), tmp_path / "out")
    assert [run.seed for run in missing_runs(study(), tmp_path / "out")] == [1]


def test_no_run_is_made_that_could_not_be_kept(study, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/runs").touch()
    with pytest.raises(UserError, match=r"Cannot write to .*runs"):
        run_experiment(study(), tmp_path / "out")
    assert not (tmp_path / "called").exists()


def test_a_run_whose_own_folder_cannot_be_made_stops_the_study(study, tmp_path):
    (tmp_path / "out/runs").mkdir(parents=True)
    (tmp_path / "out/runs" / study().runs[1].identity).touch()
    with pytest.raises(UserError, match="Cannot write to"):
        run_experiment(study(), tmp_path / "out")
    assert [run.seed for run in missing_runs(study(), tmp_path / "out")] == [1]


def test_a_program_that_cannot_start_is_still_the_methods_fault(study, tmp_path):
    (tmp_path / "broken").write_text("no program")
    (tmp_path / "broken").chmod(0o755)
    assert list(run_experiment(study(command=["./broken"]), tmp_path / "out")["status"]) == ["failed"] * 2
