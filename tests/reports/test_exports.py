import csv
import shutil
import subprocess
from io import StringIO
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, strategies as st

from cgsearch import Graph
from cgsearch.inference.record import Edge, Record
from cgsearch.reports.frames import to_csv


def test_csv_names_start_no_formula(named_result, tmp_path):
    named_result(["=SUM(A1)", "+1", "-x", "@at", " =1", "\tx", "a,\n=b", "温度"]).save(tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    names = {row[end] for row in rows for end in ("source", "target")}
    assert names == {"'=SUM(A1)", "'+1", "'-x", "'@at", "' =1", "'\tx", "a,\n'=b", "温度"}
    assert [(row["decided"], row["reading"]) for row in rows[-2:]] == [("False", "undecided")] * 2


@given(st.lists(st.text('a;,=+-@" \t\r\n', min_size=1, max_size=6), min_size=2, max_size=2, unique=True))
@example(["a;=1+1", 'b;"=1+1'])
@example(["a", "b;=1+1;"])
def test_no_separator_uncovers_a_formula(names):
    edges = [
        Edge(source=a, target=b, kind="directed", evidence=1, direction_evidence=1, decided=True)
        for a, b in (names, names[::-1])
    ]
    text = to_csv(Record(nodes=names, score=0, edges=edges, ranking=[]))
    for separator in ",;\t":
        cells = [cell for row in csv.reader(StringIO(text, newline=""), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert [row["source"].replace("'", "") for row in csv.DictReader(StringIO(text, newline=""))] == names


def test_adjacency_claims_only_what_is_decided(result):
    causes, links = result.adjacency(), result.adjacency("undirected")
    assert {pair for pair, cell in causes.stack().items() if cell == 1} == {("a", "b"), ("b", "c"), ("a", "d")}
    assert np.isnan([causes.loc["c", "g"], causes.loc["g", "c"], links.loc["g", "h"]]).all()
    assert (links.loc["d", "e"], links.loc["e", "d"], links.loc["a", "b"]) == (1, 1, 0)
    guessed = result.adjacency(guess=True)
    assert {pair for pair, cell in guessed.stack().items() if cell} == set(result.graph.directed)


def test_networkx_and_graphml_keep_names_kinds_and_doubt(odd_result, tmp_path):
    odd_result.save(tmp_path / "r.graphml")
    for graph in odd_result.to_networkx(), nx.read_graphml(tmp_path / "r.graphml"):
        assert Graph.from_networkx(graph) == odd_result.graph
        undecided = [data["kind"] for *_, data in graph.edges(data=True) if data["reading"] == "undecided"]
        assert sorted(undecided) == ["directed", "undirected", "undirected"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_the_names_as_they_are(odd_result, tmp_path):
    odd_result.save(tmp_path / "r.dot")
    drawn = subprocess.run(["dot", "-Tsvg", tmp_path / "r.dot"], capture_output=True, check=True).stdout
    texts = [text.text for text in ElementTree.fromstring(drawn).iterfind(".//{*}text")]
    assert sorted(texts) == sorted([*odd_result.graph.nodes, "supplied", "undecided", "undecided"])


def test_the_dowhy_graph_claims_no_independence_that_ours_lacks(result, caplog):
    graph, nodes = result.to_dowhy(), result.graph.nodes
    assert "c -?> g, g -?- h" in caplog.text
    questions = [(a, b, {c} - {a, b}) for a in nodes for b in nodes if a < b for c in nodes]
    claimed = [question for question in questions if nx.is_d_separator(graph, *question)]
    assert claimed
    assert all(result.graph.separated(*question) for question in claimed)


def test_a_hidden_cause_never_takes_a_column_s_name(named_result):
    graph = named_result(["U(d, e, f)", *"bcdefgh"]).to_dowhy()
    assert graph.nodes["U(d, e, f)"]["observed"] == "yes"
    assert set(graph["U(d, e, f)'"]) == set("def")


def test_dowhy_loads_the_export(result, odd_result, tmp_path):
    dowhy = pytest.importorskip("dowhy", reason="DoWhy needs an older SciPy: run `make test-dowhy`")
    for saved in result, odd_result:
        a, b, c, d, e, *_ = nodes = saved.graph.nodes
        data = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)), columns=nodes)
        saved.save(tmp_path / "r.gml")
        for graph in str(tmp_path / "r.gml"), saved.to_dowhy():
            model = dowhy.CausalModel(data, treatment=b, outcome=c, graph=graph)
            assert model.identify_effect().estimands["backdoor"]
            assert model.get_instruments() == [a]
            [hidden] = set(dowhy.CausalModel(data, treatment=d, outcome=e, graph=graph).get_common_causes())
            assert hidden not in nodes
