"""Two Ray nodes on loopback. Actors are slow to start, so the cases share them; those that break things come last."""

import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import psutil
import pytest
from outside_parts import Probing

from cgsearch import learn, simulate
from cgsearch.errors import UserError
from cgsearch.execution import WorkError, open_executor, ray_session, spread
from cgsearch.execution.base import Worker
from cgsearch.execution.cluster.session import private_environment
from cgsearch.graphs.structure import Family
from cgsearch.pipeline.planning import plan_search
from cgsearch.registry import resolve
from cgsearch.search.engine import Engine, TimeIsUp
from cgsearch.settings import Settings
from cgsearch.studies.running.runner import run_experiment
from cgsearch.studies.spec.experiment import load_experiment

DATA = simulate(space="cg", nodes=4, rows=200, seed=1)[0].set_axis(list("abcd"), axis=1)
PLAN = plan_search(DATA, Settings.of(score=Probing()))
ROWS = len(DATA)
STRATEGIES = ["hill-climb", "random", "exhaustive"]


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, private_environment(Path(folder)):
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 2, "num_gpus": 0, "resources": {"TPU": 0}}
        cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False, **node, "num_cpus": 1})
        try:
            cluster.add_node(**node)
            with ray_session(cluster.address):
                yield cluster
            assert cluster.remaining_processes_alive()
        finally:
            cluster.shutdown()


def search(strategy, executor, **options):
    engine = Engine(PLAN.problem, PLAN.domain, executor, **options)
    resolve("strategy", strategy).search(engine)
    return engine.ranking.entries


@cache
def in_process(strategy):
    return search(strategy, Worker(PLAN.problem))


def after_answers(count, action):
    """An `on_batch` that acts once, in the middle of a search."""
    calls = iter(range(sys.maxsize))
    return lambda engine: next(calls) == count and action()


def test_a_node_without_a_plugin_is_named(cluster, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("from outside_parts import Probing\nclass Mine(Probing): pass")
    monkeypatch.syspath_prepend(tmp_path)
    problem = plan_search(DATA, Settings.of(score=import_module("only_here").Mine())).problem
    message = r"node 127\.0\.0\.1 .* cannot import only_here"
    with pytest.raises(UserError, match=message), open_executor(problem, ray=cluster.address):
        pass
    with pytest.raises(UserError, match=message):
        list(spread(abs, [1], ray=cluster.address, needs=[problem.score]))


def test_a_node_with_another_version_is_named(cluster, tmp_path, monkeypatch):
    (tmp_path / "edited.py").write_text("# not what the nodes have")
    monkeypatch.setattr("outside_parts.__file__", str(tmp_path / "edited.py"))
    with pytest.raises(UserError, match="another version of the module outside_parts"):
        list(spread(abs, [1], ray=cluster.address, needs=[Probing()]))
    monkeypatch.undo()
    (tmp_path / "cgsearch-9.9.dist-info").mkdir()
    (tmp_path / "cgsearch-9.9.dist-info/METADATA").write_text("Name: cgsearch\nVersion: 9.9")
    (tmp_path / "cgsearch-9.9.dist-info/entry_points.txt").write_text("[cgsearch]\nbuiltin = cgsearch.builtin")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=r"has cgsearch \S+ in place of 9\.9"):
        list(spread(abs, [1], ray=cluster.address))


def test_whole_jobs_keep_their_order_and_survive_a_death(cluster, tmp_path):
    def job(item):
        if item == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return 12 // item

    assert list(spread(job, [1, 2, 3, 4], workers=2, ray=cluster.address)) == [12, 6, 4, 3]
    assert (tmp_path / "died").exists()
    with pytest.raises(ZeroDivisionError):
        list(spread(job, [0], ray=cluster.address))


def test_one_actor_gives_the_same_graphs_and_scores(cluster):
    with open_executor(PLAN.problem, 1, cluster.address) as executor:
        for strategy in STRATEGIES:
            assert search(strategy, executor) == in_process(strategy)


def test_installed_plugins_work_on_the_nodes(cluster):
    pytest.importorskip("cgsearch_tabu")
    parts = {"space": "polytree", "strategy": "tabu", "score": "dcor", "regressor": {"name": "lightgbm", "folds": 2}}
    data = DATA[list("abc")]
    assert learn(data, **parts, ray=cluster.address, workers=1).ranking == learn(data, **parts).ranking


def test_resamples_give_the_same_frequencies(cluster):
    here, there = (learn(DATA, bootstrap=2, workers=1, ray=ray).record.bootstrap for ray in (None, cluster.address))
    assert here.pairs and here == there


def test_an_experiment_gives_the_same_rows(cluster, tmp_path):
    def scores(name, setting):
        study = "data: [{simulate: {nodes: 3, rows: 100}}]\nseeds: 2\nworkers: 1\nmetrics: [graph]\n"
        (tmp_path / "study.yaml").write_text(study + setting)
        return list(run_experiment(load_experiment(tmp_path / "study.yaml"), tmp_path / name)["score"])

    assert scores("ray", f"ray: {cluster.address}") == scores("local", "")


class TestThreeActors:
    @pytest.fixture(scope="class")
    @classmethod
    def executor(cls, cluster):
        with open_executor(PLAN.problem, ray=cluster.address) as executor:
            executor.wait_for_actors()
            yield executor

    def test_all_share_a_batch_even_if_it_is_all_about_one_node(self, executor):
        assert len(set(executor.run("pid", ROWS, [Family(0, ())] * 30))) == 3

    @pytest.mark.parametrize("strategy", STRATEGIES)
    def test_the_same_graphs_and_scores(self, executor, strategy):
        assert search(strategy, executor) == in_process(strategy)

    def test_a_fit_is_made_once_for_all(self, executor):
        families = [Family(0, parents) for parents in [(1,), (2,), (3,), (1, 2), (1, 3), (2, 3)]]
        list(executor.run("value", ROWS // 2, families))
        before = executor.counts()
        list(executor.run("parent_prospects", ROWS // 2, families[::-1] * 3))
        assert executor.counts()["fits"] == before["fits"]

    def test_an_exception_names_the_family_and_is_not_retried(self, executor):
        with pytest.raises(WorkError, match=r"^Could not score 'a' with parents \['b', 'c'\].*out of cheese") as caught:
            list(executor.run("fail", ROWS, [Family(0, (1, 2))]))
        assert "outside_parts.py" in str(caught.value.__cause__) and not executor.counts()["lost_workers"]

    def test_ctrl_c_or_a_time_limit_drops_a_long_batch(self, executor):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        with pytest.raises(KeyboardInterrupt):
            list(executor.run("pid", ROWS, range(100_000)))  # ten minutes of work
        with pytest.raises(TimeIsUp):
            search("exhaustive", executor, deadline=time.monotonic() + 0.01)
        assert search("random", executor) == in_process("random")

    def test_an_actor_killed_in_mid_search(self, executor):
        [pid] = executor.run("pid", ROWS, [0])
        kill = after_answers(10, psutil.Process(pid).kill)
        assert search("hill-climb", executor, on_batch=kill) == in_process("hill-climb")
        assert executor.counts()["lost_workers"] == 1

    def test_a_node_removed_in_mid_search(self, cluster, executor):
        executor.wait_for_actors()
        [node] = cluster.worker_nodes
        [raylet] = node.all_processes["raylet"]
        workers = psutil.Process(raylet.process.pid).children(recursive=True)

        def pull_the_plug():
            """Workers outlive their raylet by a moment, in which a short search could end unharmed."""
            cluster.remove_node(node, allow_graceful=False)
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()

        remove = after_answers(10, pull_the_plug)
        assert search("exhaustive", executor, on_batch=remove) == in_process("exhaustive")
        assert executor.counts()["lost_workers"] >= 3

    def test_a_term_that_kills_every_actor_is_named(self, executor):
        with pytest.raises(WorkError, match=r"died while they scored 'a' with parents \['b', 'c'\]"):
            list(executor.run("crash", ROWS, [Family(0, parents) for parents in [(1,), (1, 2), (2,)]]))
