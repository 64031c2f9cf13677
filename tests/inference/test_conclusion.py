import numpy as np
import pandas as pd

import cgsearch

a, b, c = np.random.default_rng(0).normal(size=(3, 300))
DATA = pd.DataFrame({"z": a, "y": a**2 + b / 2, "constant": 1.0, "x": c})


def test_a_result_records_its_run_and_survives_a_file(tmp_path):
    result = cgsearch.learn(DATA, seed=3)
    result.save(tmp_path / "r.json")
    record = cgsearch.load(tmp_path / "r.json").record
    assert record == result.record
    assert record.nodes == ["z", "y", "constant", "x"]
    assert [(edge.source, edge.target, edge.reading) for edge in record.edges] == [("z", "y", "cause")]
    assert result.ranking[0] == (result.graph, result.score)
    assert (record.seed, record.rows, record.settings["space"]["name"]) == (3, 300, "cg")
    assert record.trace[-1][1] == result.score
    assert record.counts["fits"] and record.counts["cache_hits"] and "constant" in record.notices[0]
    assert [fit.node for fit in record.fits] == ["y"]
    assert "Model check: passed" in str(result)


def test_a_required_edge_is_marked_as_supplied():
    edges = cgsearch.learn(DATA, knowledge={"required": ["x -> z"]}).edges.set_index("source")
    assert edges.supplied.to_dict() == {"x": True, "z": False}
    assert np.isnan(edges.evidence["x"])


def test_no_edge_within_an_exact_relation_is_decided():
    edges = cgsearch.learn(pd.DataFrame({"a": a**3, "b": b**3, "total": a**3 + b**3})).edges
    assert len(edges) >= 2 and not edges.decided.any()


def test_an_unfinished_search_decides_nothing():
    result = cgsearch.learn(DATA, knowledge={"required": ["x -> z"]}, time_limit=1e-9)
    assert not result.finished and result.check is None
    assert result.edges.decided.tolist() == [False]
