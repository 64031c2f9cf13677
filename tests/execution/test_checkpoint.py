import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

import cgsearch
from cgsearch.errors import UserError
from cgsearch.execution import Problem, open_executor
from cgsearch.models.regressors.linear import Linear
from cgsearch.scores.base import Score
from cgsearch.tables.table import Table

DATA, _ = cgsearch.simulate(space="cg", nodes=5, rows=200, seed=1)
QUICK = {"score": "gaussian-bic", "regressor": "linear"}
SIGNALLED = """
import os, sys, cgsearch
from cgsearch.models.regressors.sparse_gp import SparseGp

fits, fit = iter(range(10**6)), SparseGp.fit
def signalling(*arguments):
    if next(fits) == 40:
        os.kill(os.getpid(), int(sys.argv[2]))
    return fit(*arguments)
SparseGp.fit = signalling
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
    of_the_search = journal.read_bytes().splitlines(True)[: first.counts["terms"]]
    journal.write_bytes(b"".join(of_the_search)[:-5])
    for missing in (1, 0):
        again = cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
        assert again.ranking == first.ranking and again.counts["replayed"] == first.counts["terms"] - missing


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


def test_other_versions_and_damaged_folders_are_refused(tmp_path):
    cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
    header = tmp_path / "checkpoint.json"
    stored = json.loads(header.read_text())
    stored["search"]["versions"]["cgsearch"] = "0.0.1"
    for text, message in [
        (json.dumps(stored), "differs in versions"),
        (json.dumps(stored | {"format": 2}), "format 1"),
        ("[]", "damaged"),
        ("", "damaged"),
    ]:
        header.write_text(text)
        with pytest.raises(UserError, match=message):
            cgsearch.learn(DATA, checkpoint=tmp_path, **QUICK)
    with pytest.raises(UserError, match="Cannot keep a checkpoint"):
        cgsearch.learn(DATA, checkpoint=header, **QUICK)
