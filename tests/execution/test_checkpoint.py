import json
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

import cgsearch
from cgsearch.errors import UserError
from cgsearch.execution import Problem, open_executor
from cgsearch.execution.checkpoint import Journal
from cgsearch.models.regressors.linear import Linear
from cgsearch.scores.base import Score
from cgsearch.tables.table import Table

DATA, _ = cgsearch.simulate(space="cg", nodes=5, rows=200, seed=1)
QUICK = {"score": "gaussian-bic", "regressor": "linear"}
SIGNALLED = """
import os, sys, cgsearch
from cgsearch.models.regressors.sparse_gp import SparseGp

fits, fit = iter(range(10**6)), SparseGp.further_features
def signalling(*arguments):
    if next(fits) == 40:
        os.kill(os.getpid(), int(sys.argv[2]))
    return fit(*arguments)
SparseGp.further_features = signalling
data, _ = cgsearch.simulate(space="cg", nodes=5, rows=200, seed=1)
print(cgsearch.learn(data, checkpoint=sys.argv[1]).finished)
"""


@pytest.fixture(scope="module")
def whole():
    return cgsearch.learn(DATA)


@pytest.mark.parametrize(("stop", "status", "printed"), [(signal.SIGKILL, -9, ""), (signal.SIGINT, 0, "False\n")])
def test_a_stopped_search_resumes_to_the_same_result(tmp_path, whole, stop, status, printed):
    stopped = subprocess.run(
        [sys.executable, "-c", SIGNALLED, tmp_path, str(stop.value)], capture_output=True, text=True
    )
    assert (stopped.returncode, stopped.stdout) == (status, printed), stopped.stderr
    resumed = cgsearch.learn(DATA, checkpoint=tmp_path, workers=2)
    assert resumed.finished and resumed.ranking == whole.ranking and resumed.edges.equals(whole.edges)
    assert 0 < resumed.counts["replayed"] < resumed.counts["terms"] == whole.counts["terms"]


def test_a_torn_line_alone_is_computed_again(tmp_path):
    first = cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
    journal = tmp_path / "answers.jsonl"
    lines = journal.read_bytes().splitlines(True)
    journal.write_bytes(b"".join(lines)[:-5])
    for _ in range(2):
        assert cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK).ranking == first.ranking
        assert journal.read_bytes().splitlines(True)[len(lines) :] == lines[-1:]


def test_a_reformatted_header_still_fits(tmp_path):
    cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
    header = tmp_path / "checkpoint.json"
    header.write_text(json.dumps(json.loads(header.read_text(), object_pairs_hook=lambda pairs: dict(pairs[::-1]))))
    assert cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK).counts["replayed"]


def test_finished_resamples_are_kept(tmp_path):
    def bootstrap(resamples, **options):
        return cgsearch.learn(DATA, bootstrap=resamples, workers=1, **QUICK, **options).record.bootstrap

    bootstrap(2, checkpoint=tmp_path)
    assert bootstrap(3, checkpoint=tmp_path) == bootstrap(3)
    assert len((tmp_path / "bootstrap/answers.jsonl").read_text().splitlines()) == 3


def test_answers_come_back_exactly(tmp_path):
    answers = [0.1 + 0.2, -np.inf, None, [(0, np.int64(1))], [np.float64(1e-300), 2.0]]

    class Fixed(Score):
        def value(self, work, term):
            return answers[term]

    for replayed in (0, len(answers)):
        with open_executor(Problem(Table.of(np.eye(3)), Fixed(), Linear()), checkpoint=tmp_path) as executor:
            assert list(executor.run("value", 3, range(len(answers)))) == answers
            assert executor.counts()["replayed"] == replayed


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"data": DATA.mask(DATA.max() == DATA, 9.0)}, "data"),
        ({"seed": 1}, "seed"),
        ({"space": "dag"}, "space"),
        ({"strategy": {"name": "random", "draws": 5}}, "strategy"),
        ({"score": "hsic"}, "score"),
        ({"regressor": {"name": "linear", "residuals": "cross-fitted"}}, "regressor"),
        ({"knowledge": {"max_parents": 1}}, "rules"),
    ],
)
def test_another_search_is_refused_and_the_checkpoint_kept(tmp_path, change, named):
    options = {"data": DATA, "checkpoint": tmp_path, "strategy": {"name": "random", "draws": 4}, **QUICK}
    cgsearch.learn(**options)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(UserError, match=f"differs in {named}"):
        cgsearch.learn(**options | change)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


def test_an_estimator_is_known_by_its_settings_however_deep(tmp_path):
    def learn(depth):
        estimator = make_pipeline(FunctionTransformer(lambda x: x), DecisionTreeRegressor(max_depth=depth))
        return cgsearch.learn(DATA.iloc[:, :2], score="gaussian-bic", regressor=estimator, checkpoint=tmp_path)

    learn(2)
    assert learn(2).counts["replayed"]
    with pytest.raises(UserError, match="differs in regressor"):
        learn(3)


def test_newer_and_damaged_folders_are_refused(tmp_path):
    cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
    header = tmp_path / "checkpoint.json"
    for text, message in [
        ('{"format": 99}', "Upgrade"),
        ('{"format": 1}', "damaged"),
        ("[]", "damaged"),
        ("", "damaged"),
    ]:
        header.write_text(text)
        with pytest.raises(UserError, match=message):
            cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
    with pytest.raises(UserError, match="Cannot keep a checkpoint"):
        cgsearch.learn(DATA, checkpoint=header, **QUICK)


def replay(folder, answers):
    """The answers that a journal gives to the questions 0, 1, ..., and the questions that it had to compute."""
    computed = []

    def compute(questions):
        computed.extend(questions)
        return [answers[question] for question in questions]

    with closing(Journal(folder, Problem(Table.of(np.eye(3)), Score(), Linear()), {})) as journal:
        return list(journal.through("topic", range(len(answers)), compute)), computed


@given(
    st.integers(0, 200), st.integers(0, 30), st.sampled_from([b"", b"e", b"7", b"null", b"\n", b"\xff", b"[" * 9999])
)
def test_no_damage_to_a_line_changes_an_answer(tmp_path_factory, start, length, junk):
    folder, answers = tmp_path_factory.mktemp("damaged"), [1.25, [(0, 16.5)], 413.0861208527]
    replay(folder, answers)
    first, line, last = (folder / "answers.jsonl").read_bytes().splitlines(True)
    start %= len(line)
    damaged = line[:start] + junk + line[:-1][start + length :] + b"\n"
    (folder / "answers.jsonl").write_bytes(first + damaged + last)
    assert replay(folder, answers) == (answers, [] if line in damaged.splitlines(True) else [1])
    assert replay(folder, answers) == (answers, [])


def test_the_lines_of_another_search_are_not_taken(tmp_path):
    first = cgsearch.learn(DATA, checkpoint=tmp_path / "a", **QUICK)
    cgsearch.learn(DATA**3, checkpoint=tmp_path / "b", **QUICK)
    shutil.copy(tmp_path / "b/answers.jsonl", tmp_path / "a")
    assert cgsearch.learn(DATA, checkpoint=tmp_path / "a", **QUICK).ranking == first.ranking


def test_a_change_of_source_under_the_same_version_sets_the_answers_aside(tmp_path):
    shutil.copytree(Path(cgsearch.__file__).parent, tmp_path / "cgsearch")
    DATA.to_csv(tmp_path / "data.csv", index=False)
    program = (
        f"import cgsearch; print(cgsearch.learn('data.csv', checkpoint='work', **{QUICK}).counts.get('replayed', 0))"
    )

    def resume():
        done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout) > 0, "set aside" in done.stderr

    resume()
    assert resume() == (True, False)
    with (tmp_path / "cgsearch/support/arrays.py").open("a") as helpers:
        helpers.write("CHANGED = True\n")
    assert resume() == (False, True)


def test_each_upgrade_of_a_library_keeps_the_old_answers_apart(tmp_path, monkeypatch, caplog):
    replay(tmp_path, [1.0])
    for number in (1, 2):
        before = (tmp_path / "answers.jsonl").read_bytes()
        monkeypatch.setattr("cgsearch.execution.fingerprint.version", lambda name, number=number: str(number))
        assert replay(tmp_path, [2.0]) == ([2.0], [0])
        assert (tmp_path / f"stale-{number}/answers.jsonl").read_bytes() == before
    assert "another version of numpy" in caplog.text
