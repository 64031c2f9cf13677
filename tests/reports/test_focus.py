from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import cgsearch
from cgsearch.cli import main


def report(result, folder, *options):
    result.save(folder / "saved.json")
    return CliRunner().invoke(main, ["report", str(folder / "saved.json"), *map(str, options)])


def test_pictures_and_lists_keep_the_part_asked_for_and_models_stay_whole(result, tmp_path, caplog):
    outs = [f"--out={tmp_path}/r.{extension}" for extension in ("csv", "svg", "graphml", "dot", "json", "dagitty")]
    run = report(result, tmp_path, "--around=c", "--min-probability=0.9", *outs)
    assert "b -> c" in run.stdout and "c -?> g" not in run.stdout and "a -> b " not in run.stdout.split("Found is")[0]
    assert pd.read_csv(tmp_path / "r.csv")[["source", "target"]].values.tolist() == [["b", "c"]]
    assert list(nx.read_graphml(tmp_path / "r.graphml").edges()) == [("b", "c")]
    assert (tmp_path / "r.dot").read_text().count("->") == 1
    texts = {text.text for text in ElementTree.parse(tmp_path / "r.svg").iterfind(".//{*}text")}
    assert texts & set("abcdefgh") == {"b", "c"} and "only the edges at c with a probability of 0.9 or more" in texts
    assert cgsearch.load(tmp_path / "r.json").graph == result.graph
    assert (tmp_path / "r.dagitty").read_text() == result.to_dagitty() and "holds every edge" in caplog.text


def test_a_misspelt_column_costs_neither_the_json_nor_the_text(result, tmp_path):
    run = report(result, tmp_path, "--around=z", "--out", tmp_path / "r.svg", "--out", tmp_path / "r.json")
    assert run.exit_code == 2 and "Unknown column 'z'" in run.stderr
    assert run.stdout == f"{result}\n" and (tmp_path / "r.json").exists()


def test_a_threshold_needs_probabilities(result, unrated, tmp_path):
    with pytest.raises(cgsearch.UserError, match="no probabilities"):
        unrated.save(tmp_path / "r.svg", min_probability=0.5)
    with pytest.raises(cgsearch.UserError, match="between 0 and 1"):
        result.save(tmp_path / "r.svg", min_probability=90)
