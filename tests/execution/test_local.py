import os
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import psutil
import pytest
import sklearn  # noqa: F401 (loads OpenMP)
from threadpoolctl import ThreadpoolController

import cgsearch
from cgsearch.errors import UserError
from cgsearch.execution import Problem, WorkError, open_executor, spread
from cgsearch.execution.base import Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.spaces.acyclic import Dags
from cgsearch.graphs.structure import Component, Family, Structure
from cgsearch.models.regressors.linear import Linear
from cgsearch.models.workspace import Cache
from cgsearch.scores.gaussian_bic import GaussianBic
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.progress import show_progress
from cgsearch.tables.table import Table

TABLE = Table(tuple("abcdefghijkl"), np.random.default_rng(0).normal(size=(50, 12)), ((),) * 12)
FAMILIES = [Family(0, parents) for parents in combinations(range(1, 12), 2)]


@pytest.fixture
def threads():
    """The name of the thread behind each fit of a `Costly` regressor."""
    Costly.threads = []
    return Costly.threads


class Costly(Linear):
    seconds: float = 0.01

    def fit(self, work, target, parents):
        Costly.threads.append(threading.current_thread().name)
        end = time.thread_time() + self.seconds
        while time.thread_time() < end:
            pass
        return super().fit(work, target, parents)


class Faulty(Costly):
    fault: type[Exception] = ZeroDivisionError

    def fit(self, work, target, parents):
        if parents == (9, 11):
            raise self.fault("Out of cheese.")
        return super().fit(work, target, parents)


def answers(regressor, questions, workers):
    with open_executor(Problem(TABLE, GaussianBic(), regressor), workers) as executor:
        return list(executor.run("value", TABLE.rows, questions))


def test_costly_terms_run_on_threads_with_the_same_answers(threads):
    assert answers(Costly(), FAMILIES, workers=3) == answers(Linear(), FAMILIES, workers=1)
    assert len(set(threads)) > 2


@pytest.mark.parametrize(("seconds", "workers"), [(0, 4), (0.01, 1)])
def test_no_thread_starts_where_none_would_gain(threads, seconds, workers):
    answers(Costly(seconds=seconds), FAMILIES[:20], workers)
    assert set(threads) == {threading.current_thread().name}


def test_each_thread_holds_openmp_to_one_core(monkeypatch):
    monkeypatch.setattr("cgsearch.execution.local.COSTLY_SECONDS", -1)
    openmp = ThreadpoolController().select(user_api="openmp")

    class Limits(GaussianBic):
        def value(self, work, term):
            return max(library["num_threads"] for library in openmp.info())

    with open_executor(Problem(TABLE, Limits(), Linear()), 2) as executor:
        assert list(executor.run("value", TABLE.rows, range(4))) == [1] * 4


def test_a_time_limit_drops_the_rest_of_a_long_batch(threads):
    def expire(engine):
        if len(threads) >= 12:
            engine.deadline = 0

    problem = Problem(TABLE, GaussianBic(), Costly())
    graphs = [Structure.of(12, [(parent, 0) for parent in parents]) for parents in combinations(range(1, 12), 4)]
    with open_executor(problem, 2) as executor, pytest.raises(TimeIsUp):
        Engine(problem, Domain(Dags(), 12), executor, on_batch=expire).scores(graphs)
    assert 12 <= len(threads) < len(graphs) / 4


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_names_the_node_and_its_parents(threads, workers):
    with pytest.raises(WorkError, match=r"'a' with parents \['j', 'l'\].*Out of cheese") as caught:
        answers(Faulty(), FAMILIES[-20:], workers)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_users_mistake_stays_one_and_names_every_family(threads):
    component = Component((Family(0, (9, 11)), Family(1, ())), ((0, 1),))
    with pytest.raises(UserError, match=r"Out of cheese.*'a' with parents \['j', 'l'\]; 'b' with no parents"):
        answers(Faulty(fault=UserError), [component], 1)


def test_workers_see_one_layout_whatever_that_of_the_table():
    for values in (np.ascontiguousarray(TABLE.values), np.asfortranarray(TABLE.values)):
        seen = Worker(Problem(Table.of(values), GaussianBic(), Linear())).workspace(30).table.values
        assert seen.flags.f_contiguous and not seen.flags.writeable and (seen == values[:30]).all()


def test_threads_that_miss_together_compute_once():
    cache, calls, together = Cache(), Counter(), threading.Barrier(4)

    def compute():
        calls["compute"] += 1
        time.sleep(0.05)
        return 7

    def miss(_):
        together.wait()
        return cache.fill("key", compute)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(miss, range(4))) == [7] * 4
    assert calls["compute"] == 1


def test_the_default_search_does_not_depend_on_the_number_of_workers(monkeypatch):
    monkeypatch.setattr("cgsearch.execution.local.COSTLY_SECONDS", 0)
    data, _ = cgsearch.simulate(space="cg", nodes=5, rows=200, seed=1)
    one, three = (cgsearch.learn(data, workers=workers) for workers in (1, 3))
    assert one.graph.directed and one.ranking == three.ranking and one.edges.equals(three.edges)


def test_jobs_come_back_in_order_from_other_processes_which_end_with_the_caller():
    def job(item):
        time.sleep({0: 0.2, 3: 600}.get(item, 0))
        return item, os.getpid()

    jobs = spread(job, range(4), workers=2)
    items, pids = zip(*(next(jobs) for _ in range(3)), strict=True)
    jobs.close()
    assert items == (0, 1, 2)
    assert os.getpid() not in pids and not any(map(psutil.pid_exists, pids))


def test_a_job_whose_process_dies_is_an_error():
    with pytest.raises(WorkError, match="process died"):
        list(spread(os._exit, [1] * 5, workers=2))


def test_job_processes_end_when_their_parent_is_killed():
    program = """
import os, signal, time
from cgsearch.execution import spread
for _ in spread(time.sleep, [0, 600, 600], workers=2):
    os.kill(os.getpid(), signal.SIGKILL)
"""
    # The pipes close only once every process that inherited them has ended.
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120).returncode == -9


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("workers", [1, 2])
def test_jobs_stop_at_the_deadline_and_pass_on_their_exceptions(workers):
    assert list(spread(time.sleep, [600, 600], workers, deadline=time.monotonic())) == []
    with pytest.raises(ValueError, match="oops"):
        list(spread(int, ["1", "oops", *"2" * 100], workers))


def test_progress_shows_the_best_score_on_standard_error_and_only_on_a_terminal(capsys, monkeypatch):
    with show_progress() as on_batch:
        assert on_batch is None
    monkeypatch.setattr("cgsearch.search.progress.QUIET_SECONDS", 0)
    problem = Problem(TABLE, GaussianBic(), Linear())
    with show_progress(True) as on_batch:
        engine = Engine(problem, Domain(Dags(), 12), Worker(problem), on_batch=on_batch)
        [score] = engine.scores([Structure.of(12, [(0, 1)])])
        time.sleep(0.2)  # the line is redrawn ten times a second at most
        engine.scores([Structure.of(12)])
    out, err = capsys.readouterr()
    assert not out and f"1 graphs tried, best score {score:,.1f}" in err
