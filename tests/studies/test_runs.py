import json
import os
import signal
import subprocess
import sys
import time
from base64 import b64decode

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

import cgsearch
from cgsearch.cli import main
from cgsearch.studies.metrics import compare
from cgsearch.studies.running.runner import missing_runs, run_experiment

# An outside method that notes each table it gets, and misbehaves as the seed tells it to.
METHOD = """
import json, os, sys, time

def answer(path, seed):
    with open("calls", "a") as calls:
        print(os.getpid(), seed, len(open(path).readlines()) - 1, file=calls)
    print("chatter")
    if seed == 101: raise RuntimeError("it broke")
    if seed == 102 and not os.path.exists("hurry") and len(open(path).readlines()) < 100: time.sleep(60)
    if seed == 103: return {"directed": [["x1", "nobody"]]}
    if seed == 104: return {"directd": []}
    if seed == 105:
        held = b"x" * 200 * 2**20
        time.sleep(0.2)
    return {"directed": [["x1", "x2"]], "seconds": 0.125}

if sys.argv[1:]:
    print(json.dumps(answer(sys.argv[1], int(sys.argv[2]))))
else:
    for request in map(json.loads, sys.stdin):
        print(json.dumps(answer(request["data"], request["seed"])), flush=True)
"""


@pytest.fixture
def study(load, tmp_path):
    (tmp_path / "method.py").write_text(METHOD)

    def describe(seeds, arguments=(), name="outside", **more):
        method = {"name": name, "command": [sys.executable, "-S", "method.py", *arguments]}
        data = {"name": "d", "simulate": {"nodes": 3, "rows": 20}}
        plain = {"data": [data], "methods": [method], "seeds": seeds, "workers": 1, "metrics": ["graph"]}
        return load(json.dumps(plain | more))

    return describe


def calls(folder):
    """(process, seed, rows) of each table that the method got."""
    return [tuple(map(int, line.split())) for line in (folder / "calls").read_text().splitlines()]


def test_the_command_gives_what_direct_calls_give(load, tmp_path):
    simulated = cgsearch.simulate(nodes=3, rows=100, seed=4)
    simulated.data.to_csv(tmp_path / "table.csv", index=False)
    load(f"""
        data:
          - {{name: drawn, simulate: {{nodes: 3, rows: 100}}}}
          - {{name: read, file: table.csv, truth: {simulated.truth}}}
          - {{name: pair, file: table.csv, columns: [x1, x2]}}
        methods:
          - {{name: search, space: dag, skip: pair}}
          - {{name: fixed, graph: x1 -> x2, only: read}}
          - {{name: verdict, orient: {{}}, only: pair}}
          - {{name: refused, columns: [x1, x9], only: read}}
        seeds: [4]
        workers: 1
    """)
    outcome = CliRunner().invoke(main, ["run", str(tmp_path / "study.yaml"), "--out", str(out := tmp_path / "out")])
    assert outcome.exit_code == 0 and "4 ok, 1 failed" in outcome.stderr, outcome.output

    rows = pd.read_csv(out / "results.csv", index_col=["method", "data"])
    direct = cgsearch.learn(simulated.data, space="dag", seed=4)
    for _, row in rows.loc["search"].iterrows():
        assert row["score"] == pytest.approx(direct.score)
        assert row["shd"] == compare(direct.graph, simulated.truth)["shd"]
        assert row["method.space"] == "dag"
        assert cgsearch.load(out / "runs" / row["run"] / "result.json").graph == direct.graph
    assert rows.loc[("fixed", "read"), "score"] == pytest.approx(cgsearch.evaluate(simulated.data, "x1 -> x2", seed=4))
    verdict = cgsearch.orient(simulated.data["x1"], simulated.data["x2"], seed=4)
    assert rows.loc[("verdict", "pair"), "evidence"] == pytest.approx(verdict.evidence)
    assert "'x9'" in rows.loc[("refused", "read"), "message"]
    assert json.loads((out / "experiment.json").read_text())["methods"][0]["score"]["name"] == "evidence"


@pytest.mark.parametrize("arguments", [(), ("{data}", "{seed}")])
def test_a_fault_is_a_row_and_the_study_goes_on(study, tmp_path, arguments):
    results = run_experiment(study([101, 102, 103, 104, 0], arguments, timeout=2), tmp_path / "out")
    assert list(results["status"]) == ["failed", "timeout", "failed", "failed", "ok"]
    for row, words in {0: "it broke", 2: "'nobody'", 3: "directd"}.items():
        assert words in results["message"][row]
    assert "Traceback" in (tmp_path / "out/runs" / results["run"][0] / "log.txt").read_text()
    assert (results["graph"][4], results["seconds"][4]) == ("x1 -> x2", 0.125)
    assert not any(psutil.pid_exists(process) for process, _, _ in calls(tmp_path))


def test_one_warm_process_serves_many_runs_and_memory_is_each_runs_own(study, tmp_path):
    results = run_experiment(study([0, 105, 1]), tmp_path / "out")
    processes, _, rows = zip(*calls(tmp_path), strict=True)
    assert len(set(processes)) == 1 and rows == (200, 20, 20, 20)
    assert list(results["peak_mb"] > 150) == [False, True, False]


def test_a_rerun_does_only_what_is_missing_or_changed(study, tmp_path):
    def seeds_to_do(experiment, **options):
        return [run.seed for run in missing_runs(experiment, tmp_path / "out", **options)]

    results = run_experiment(study([0, 1, 102, 103], timeout=1), tmp_path / "out")
    assert seeds_to_do(study([0, 1, 2, 102, 103], name="renamed", timeout=1)) == [2]
    assert seeds_to_do(study([0, 102, 103], timeout=5)) == [102]
    assert seeds_to_do(study([0, 102, 103], timeout=1), retry=True) == [102, 103]
    (tmp_path / "out/runs" / results["run"][1] / "run.json").write_text('{"status": "o')
    assert seeds_to_do(study([0, 1])) == [1]
    (tmp_path / "method.py").write_text(METHOD + "# changed")
    assert seeds_to_do(study([0, 1])) == [0, 1]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_study_resumes(study, tmp_path, stop):
    experiment, out = study([0, 1, 102, 2]), tmp_path / "out"
    start = "import signal, cgsearch.cli; signal.signal(2, signal.default_int_handler); cgsearch.cli.main()"
    with subprocess.Popen([sys.executable, "-c", start, "run", "study.yaml", "--out", "out"], cwd=tmp_path) as runner:
        while len(list(out.glob("runs/*/run.json"))) < 2 or calls(tmp_path)[-1][1] != 102:
            assert runner.poll() is None
            time.sleep(0.05)
        runner.send_signal(stop)
    if stop == signal.SIGKILL:
        psutil.Process(calls(tmp_path)[-1][0]).kill()
    else:
        assert not psutil.pid_exists(calls(tmp_path)[-1][0])
        assert list(pd.read_csv(out / "results.csv")["seed"]) == [0, 1]
    (tmp_path / "hurry").touch()
    assert list(run_experiment(experiment, out)["status"]) == ["ok"] * 4
    assert [seed for _, seed, rows in calls(tmp_path) if rows == 20] == [0, 1, 102, 102, 2]


def test_names_stay_text(study, tmp_path):
    name = r"=<script>$\frac$"
    run_experiment(study([0], name=name, title=name, metrics=["shd"]), tmp_path / "out")
    page = (tmp_path / "out/index.html").read_text()
    picture = b64decode(page.partition("base64,")[2].partition('"')[0]).decode()
    assert "<script>" not in page + picture and r"&lt;script&gt;$\frac$" in picture
    assert not pd.read_csv(tmp_path / "out/results.csv")["method"][0].startswith("=")


def test_files_of_another_are_not_overwritten(study, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(cgsearch.UserError, match="not written by an experiment"):
        run_experiment(study([0]), tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_only_the_methods_to_run_need_their_programs(tmp_path):
    (program := tmp_path / "bin/peer").parent.mkdir()
    program.write_text("#!/bin/sh\necho {}\n")
    program.chmod(0o755)
    (tmp_path / "study.yaml").write_text("""
        data: [{simulate: {nodes: 3, rows: 20}}]
        methods: [{name: here, command: [sh, -c, "echo {}", "{data}"]}, {name: peer, command: [peer, "{data}"]}]
        metrics: [graph]
    """)

    def run(method, **env):
        arguments = ["run", str(tmp_path / "study.yaml"), f"--out={tmp_path / 'out'}", f"--method={method}"]
        return CliRunner(env=env).invoke(main, arguments).stderr

    assert "1 ok, 1 not run" in run("peer", PATH=f"{program.parent}:{os.environ['PATH']}")
    assert "2 ok" in run("here")
    assert "line 3 (methods.command): peer is not a program" in run("peer")


def test_a_part_is_found_beside_the_experiment_file(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "nearby.py").write_text("raise ImportError('that of the working folder')")
    (tmp_path / "study/nearby.py").write_text(
        "import cgsearch\n"
        "class Flat(cgsearch.Regressor):\n"
        "    def predict(self, inputs, target, new_inputs, seed): return 0 * new_inputs[:, 0]\n"
    )
    (tmp_path / "study/study.yaml").write_text(
        "data: [{simulate: {nodes: 3, rows: 60}}]\nmetrics: [graph]\n"
        "methods:\n- score: gaussian-bic\n  regressor: nearby:Flat\n"
    )
    command = [sys.executable, "-P", "-m", "cgsearch", "run", "study/study.yaml", "--out=out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 ok" in done.stderr, done.stderr
    assert list(pd.read_csv(tmp_path / "out/results.csv")["arrows"]) == [0]
