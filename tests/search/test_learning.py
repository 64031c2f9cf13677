import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_info, threadpool_limits

import cgsearch
from cgsearch import Graph, Settings, UserError
from cgsearch.execution.base import Worker
from cgsearch.models.regressors.linear import Linear
from cgsearch.pipeline.planning import plan_search
from cgsearch.scores.gaussian_bic import GaussianBic

CHEAP = {"score": "gaussian-bic", "regressor": "linear"}


@pytest.fixture
def collider():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    return pd.DataFrame({"c": a + b + noise, "b": b, "a": a})


def test_the_defaults_find_the_graph_of_the_shipped_example(pytestconfig):
    examples = pytestconfig.rootpath / "examples"
    result = cgsearch.learn(examples / "orchard.csv")
    assert result.graph == Graph.parse((examples / "orchard-truth.txt").read_text())
    assert result.graph.nodes == tuple(pd.read_csv(examples / "orchard.csv"))


def test_the_documented_arguments_may_come_in_order(collider):
    result = cgsearch.learn(collider, "dag", "exhaustive", "gaussian-bic", "linear", {"required": ["c -> a"]}, 7)
    assert ("c", "a") in result.graph.directed
    assert result.record.seed == 7


def test_a_part_is_a_name_a_mapping_or_an_object(collider):
    forms = ["linear", {"name": "linear"}, Linear()]
    assert len({cgsearch.evaluate(collider, "a -> c", score="gaussian-bic", regressor=form) for form in forms}) == 1
    wrapped = cgsearch.learn(collider, space="dag", score="gaussian-bic", regressor=LinearRegression())
    assert wrapped.graph == Graph.parse("a -> c <- b")
    assert wrapped.record.settings["regressor"]["estimator"] == "LinearRegression()"


def test_a_part_beside_a_preset_replaces_that_part_alone():
    preset = Settings.of(preset="pena-hsic").parts()
    changed = Settings.of(preset="pena-hsic", space="aadmg", regressor="gp", strategy={"draws": 5}).parts()
    assert (changed.space.name, changed.strategy.name, changed.strategy.draws) == ("aadmg", "random", 5)
    assert changed.score == preset.score
    assert changed.regressor == Settings.of(regressor="gp").parts().regressor != preset.regressor


def test_the_recorded_settings_repeat_the_search(collider):
    knowledge = {"forbidden": ["a -> c"], "tiers": [["b"], ["c"]]}
    first = cgsearch.learn(collider, preset="pena-bic", strategy={"draws": 4}, seed=3, knowledge=knowledge)
    assert cgsearch.learn(collider, **first.record.settings).ranking == first.ranking


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": "hsic"}, "Unknown setting 'scores'. The nearest name is 'score'"),
        ({"score": "hisc"}, "Unknown score 'hisc'. The nearest name is 'hsic'"),
        ({"preset": "pena"}, "Unknown preset 'pena'"),
        ({"strategy": {"name": "random", "draw": 5}}, "strategy 'random'.*nearest name is 'draws'"),
        ({"strategy": {"name": "random", "draws": 0}}, "'draws' cannot be 0"),
        ({"score": Linear()}, "The score must be a name"),
        ({"regressor": LinearRegression}, r"not a class. Write LinearRegression\(\)"),
        ({"seed": -1}, "'seed' cannot be -1"),
        ({"time_limit": float("nan")}, "'time_limit' cannot be nan"),
        ({"workers": 0}, "'workers' cannot be 0"),
    ],
)
def test_a_mistake_is_named_before_the_data_are_read(options, message):
    with pytest.raises(UserError, match=message):
        cgsearch.learn("no such file.csv", **options)


def test_evaluate_takes_unnamed_columns_as_lone_nodes_and_refuses_unknown_ones(collider):
    assert cgsearch.evaluate(collider, "a -> c", **CHEAP) == cgsearch.evaluate(collider, "b; a -> c", **CHEAP)
    with pytest.raises(UserError, match="Unknown column 'cc'"):
        cgsearch.evaluate(collider, "a -> cc", **CHEAP)
    with pytest.raises(UserError, match="left out: constant"):
        cgsearch.evaluate(collider.assign(k=1), "k -> c", **CHEAP)
    with pytest.raises(UserError, match="not a list"):
        cgsearch.evaluate(collider, [("a", "c")], **CHEAP)
    with pytest.raises(UserError, match="cycle"):
        cgsearch.evaluate(collider, "a -> b -> c -> a", **CHEAP)


def test_random_search_scores_a_repeated_draw_once(collider):
    plan = plan_search(collider, Settings.of(strategy={"name": "random", "draws": 2000}, **CHEAP))
    plan.strategy.search(engine := cgsearch.Engine(plan.problem, plan.domain, Worker(plan.problem)))
    assert engine.tried == 50


def test_endless_repeats_do_not_outlast_the_time_limit(collider):
    assert not cgsearch.learn(collider, strategy={"name": "random", "draws": 10**12}, time_limit=0.2, **CHEAP).finished


def test_columns_may_be_given_as_pandas_and_numpy_hold_them(collider):
    assert cgsearch.learn(collider, columns=collider.columns[1:], seed=np.int64(1), **CHEAP).graph.nodes == ("b", "a")
    assert cgsearch.learn(collider.to_numpy(), exclude=np.arange(1), **CHEAP).graph.nodes == ("1", "2")


def test_ties_go_to_fewer_edges_and_then_by_name(collider):
    class Flat(cgsearch.Score):
        def value(self, work, term):
            return 0.0

    ranking = cgsearch.learn(collider, space="dag", strategy="exhaustive", score=Flat()).ranking
    assert [entry.graph.directed for entry in ranking[:3]] == [(), (("a", "b"),), (("a", "c"),)]


def test_the_cache_saves_fits_and_changes_no_result(collider):
    with_cache, without = (cgsearch.learn(collider, cache_mb=size, **CHEAP) for size in (10, 0))
    assert with_cache.ranking == without.ranking
    assert with_cache.counts["fits"] == 9 < without.counts["fits"]


def test_a_score_that_uses_some_rows_says_so(collider, caplog):
    result = cgsearch.learn(collider, score={"max_rows": 120})
    assert result.record.rows == 120
    assert result.notices == caplog.messages == ["The score uses a random sample of 120 of the 200 rows."]


def test_a_time_limit_gives_an_unfinished_result_that_obeys_knowledge(collider):
    result = cgsearch.learn(collider, time_limit=1e-9, knowledge={"required": ["c -> a"]}, **CHEAP)
    assert not result.finished and result.graph == Graph.parse("c -> a; b")


def test_ctrl_c_keeps_the_best_graph_so_far(collider):
    class Interrupted(cgsearch.Strategy):
        def search(self, engine):
            engine.scores([engine.domain.start(), Graph.parse("a -> c <- b").to_structure("abc")])
            raise KeyboardInterrupt

    result = cgsearch.learn(collider, strategy=Interrupted(), **CHEAP)
    assert not result.finished and result.graph == Graph.parse("a -> c <- b")


def test_blas_has_one_thread_during_a_search_and_its_own_number_after(collider):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Spy(GaussianBic):
        def check(self, table):
            seen.append(threads())

    seen = []
    with threadpool_limits(2):
        before = threads()
        cgsearch.learn(collider, score=Spy(), regressor="linear")
        assert seen == [{1}] and threads() == before
