import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import combinations

import cloudpickle
import numpy as np
import psutil
import pytest
from pydantic import Field

import cgsearch
from cgsearch.errors import UserError
from cgsearch.execution import Problem, WorkError, open_executor, spread
from cgsearch.execution.base import Worker
from cgsearch.graphs.domain import Domain
from cgsearch.graphs.spaces.acyclic import Dags
from cgsearch.graphs.structure import Component, Family, Structure
from cgsearch.models.regressors.linear import Linear
from cgsearch.pipeline.planning import plan_search
from cgsearch.scores.evidence import Evidence
from cgsearch.scores.gaussian_bic import GaussianBic
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.search.progress import show_progress
from cgsearch.search.strategies.rivals import contest
from cgsearch.settings import Settings
from cgsearch.tables.table import Table

TABLE = Table(tuple("abcdefghijkl"), np.random.default_rng(0).normal(size=(50, 12)), ((),) * 12)
FAMILIES = [Family(0, parents) for parents in combinations(range(1, 12), 2)]


@pytest.fixture(autouse=True)
def sendable():
    """No other process can import this module."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])


class Probing(GaussianBic):
    driver: int = os.getpid()

    def pid(self, work, question):
        time.sleep(0.01)
        return os.getpid()

    def die_away_from_home(self, work, question):
        if self.pid(work, question) != self.driver:
            os.kill(os.getpid(), signal.SIGKILL)
        return question


class Homesick(Probing):
    def value(self, work, term):
        return super().value(work, term) + (os.getpid() != self.driver and bool(term.parents))


class Unsendable(Probing):
    lock: object = Field(default_factory=threading.Lock)


class Faulty(Linear):
    fault: type[Exception] = ZeroDivisionError

    def fit(self, work, target, parents):
        if parents == (9, 11):
            raise self.fault("Out of cheese.")
        return super().fit(work, target, parents)


@contextmanager
def with_helpers(problem, workers=2):
    """An executor whose helpers have all started, or failed to."""
    with open_executor(problem, workers) as pool:
        while len(pool._staffed) + pool.counts()["lost_workers"] < workers:
            list(pool.run("value", problem.table.rows, [Family(0, ()), Family(0, (1,))]))
            time.sleep(0.02)
        yield pool


def test_helpers_share_a_batch_and_end_with_the_search():
    with with_helpers(Problem(TABLE, Probing(), Linear()), workers=3) as pool:
        pids = set(pool.run("pid", TABLE.rows, range(30)))
    assert len(pids) == 3 and list(filter(psutil.pid_exists, pids)) == [os.getpid()]


def test_helpers_end_though_the_program_ignores_the_signal_to_end():
    usual = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        with with_helpers(Problem(TABLE, Probing(), Linear())) as pool:
            [helper] = set(pool.run("pid", TABLE.rows, range(10))) - {os.getpid()}
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert not psutil.pid_exists(helper)


def test_no_process_starts_for_a_short_search(monkeypatch):
    monkeypatch.setattr("cgsearch.execution.local.ALONE_SECONDS", 60)
    monkeypatch.delattr("cgsearch.execution.local.Helper")
    assert cgsearch.learn(cgsearch.simulate(nodes=4, rows=200)[0], workers=4).finished


@pytest.mark.parametrize("score", [Homesick, Unsendable])
def test_the_driver_works_alone_with_a_part_that_does_not_travel(score, capfd):
    with with_helpers(Problem(TABLE, score(), Linear())) as pool:
        assert set(pool.run("pid", TABLE.rows, range(10))) == {os.getpid()}
    assert not capfd.readouterr().err


def test_the_work_of_a_helper_that_dies_is_done_by_the_driver():
    with with_helpers(Problem(TABLE, Probing(), Linear())) as pool:
        assert list(pool.run("die_away_from_home", TABLE.rows, range(10))) == list(range(10))
        assert pool.counts()["lost_workers"] == 1


def test_a_fit_is_made_once_for_all_workers():
    with with_helpers(Problem(TABLE, Evidence(), Linear())) as pool:
        list(pool.run("value", TABLE.rows, FAMILIES))
        before = pool.counts()
        list(pool.run("parent_prospects", TABLE.rows, FAMILIES[::-1]))
        assert (pool.counts() - before)["calls"] and pool.counts()["fits"] == before["fits"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_time_limit_drops_the_rest_of_a_long_batch(workers):
    def expire(engine):
        if engine.counts()["terms"] >= 20:
            engine.deadline = 0

    problem = Problem(TABLE, GaussianBic(), Linear())
    graphs = [Structure.of(12, [(parent, 0) for parent in parents]) for parents in combinations(range(1, 12), 5)]
    with open_executor(problem, workers) as executor:
        with pytest.raises(TimeIsUp):
            Engine(problem, Domain(Dags(), 12), executor, on_batch=expire).scores(graphs)
        assert executor.counts()["fits"] < len(graphs) / 4


def test_an_exception_in_a_helper_names_the_node_and_its_parents():
    with with_helpers(Problem(TABLE, GaussianBic(), Faulty())) as pool, pytest.raises(WorkError) as caught:
        list(pool.run("value", TABLE.rows, [Family(0, (2,)), Family(1, (9, 11))]))
    assert caught.match(r"'b' with parents \['j', 'l'\].*Out of cheese")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_users_mistake_stays_one_and_names_every_family():
    component = Component((Family(0, (9, 11)), Family(1, ())), ((0, 1),))
    with pytest.raises(UserError, match=r"Out of cheese.*'a' with parents \['j', 'l'\]; 'b' with no parents"):
        Worker(Problem(TABLE, GaussianBic(), Faulty(fault=UserError))).answer("value", TABLE.rows, component)


def test_workers_see_one_layout_whatever_that_of_the_table():
    for values in (np.ascontiguousarray(TABLE.values), np.asfortranarray(TABLE.values)):
        seen = Worker(Problem(Table.of(values), GaussianBic(), Linear())).workspace(30).table.values
        assert seen.flags.f_contiguous and not seen.flags.writeable and (seen == values[:30]).all()


@pytest.mark.parametrize("world", [{"rows": 4500}, {"rows": 300, "categorical": 0.4, "group_size": 10}])
def test_the_default_search_does_not_depend_on_the_number_of_workers(world):
    plan = plan_search(cgsearch.simulate(space="cg", nodes=6, seed=1, **world)[0], Settings.of())

    def search(executor):
        plan.strategy.search(engine := Engine(plan.problem, plan.domain, executor))
        return engine.ranking.entries, engine.trace, contest(engine, engine.ranking.entries[0].graph)

    with with_helpers(plan.problem) as pool:
        assert search(pool) == search(Worker(plan.problem)) and pool.counts()["calls"] > 5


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
