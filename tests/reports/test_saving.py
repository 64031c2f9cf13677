import json
import os
from math import inf

import pytest
from click.testing import CliRunner

import cgsearch
from cgsearch.cli import main
from cgsearch.errors import UserError
from cgsearch.inference.record import Record
from cgsearch.reports.saving import EXTENSIONS, check_paths
from cgsearch.result import Result


def test_json_has_the_published_layout(result, tmp_path):
    result.save(tmp_path / "r.json")
    saved = json.loads((tmp_path / "r.json").read_bytes())
    assert (saved["format"], saved["nodes"], saved["score"]) == (2, list("abcdefgh"), 412.7)
    arrow = {"source": "a", "target": "b", "kind": "directed", "lag": 0}
    numbers = {"evidence": 960.1, "direction_evidence": 140.2}
    assert saved["edges"][0] == {
        "size": 0.8,
        "monotone": True,
        **arrow,
        **numbers,
        "decided": True,
        "supplied": False,
        "probability": 0.999,
        "grounds": "collider",
        "hidden": "",
        "reason": "",
    }
    assert saved["ranking"][0]["edges"][0] == arrow


def test_an_infinite_score_is_strict_json(result, tmp_path):
    Result(result.record.model_copy(update={"score": -inf})).save(tmp_path / "r.json")
    json.loads((tmp_path / "r.json").read_bytes(), parse_constant=pytest.fail)
    assert cgsearch.load(tmp_path / "r.json").score == -inf


def test_report_redraws_every_format_from_the_file_alone(odd_result, tmp_path):
    odd_result.save(tmp_path / "saved.json")
    outputs = [f"--out={tmp_path}/again{extension}" for extension in EXTENSIONS]
    run = CliRunner().invoke(main, ["report", str(tmp_path / "saved.json"), *outputs])
    assert run.stdout == f"{odd_result}\n"
    for extension in EXTENSIONS:
        odd_result.save(tmp_path / f"first{extension}")
        assert (tmp_path / f"again{extension}").read_bytes() == (tmp_path / f"first{extension}").read_bytes()


@pytest.mark.parametrize("nodes", [[], ["alone"]])
def test_a_graph_without_edges_takes_every_format(nodes, tmp_path):
    result = Result(Record(nodes=nodes, score=0, edges=[], ranking=[]))
    assert "no edges" in str(result)
    assert list(result.edges)[:6] == ["source", "target", "kind", "evidence", "direction_evidence", "decided"]
    for extension in EXTENSIONS:
        result.save(tmp_path / f"r{extension}")
        assert (tmp_path / f"r{extension}").stat().st_size


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "damaged.*EOF"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: '{"name": "something else"}', "not a cgsearch result.*format"),
        (lambda text: '{"format": 99, "graph": []}', "format 99.*Upgrade"),
        (lambda text: text.replace('"undirected"', '"sideways"', 1), r"edges\.3\.kind"),
        (lambda text: text.replace('"target": "b"', '"target": "z"', 1), "from 'a' to 'z'"),
    ],
)
def test_a_damaged_file_is_explained(result, tmp_path, damage, message):
    file = tmp_path / "r.json"
    result.save(file)
    file.write_text(damage(file.read_text()))
    with pytest.raises(UserError, match=message):
        cgsearch.load(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_still_loads(odd_result, tmp_path, encoding):
    file = tmp_path / "r.json"
    odd_result.save(file)
    file.write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    assert cgsearch.load(file).graph == odd_result.graph


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("r.pdf", "use one of .json"),
        ("r", "use one of .json"),
        ("missing/r.json", "no folder missing"),
        ("folder.json", "is a folder"),
        ("x" * 300 + ".json", "too long"),
        ("table.csv", "an input"),
        ("folder.json/../table.csv", "an input"),
        ("soft.csv", "an input"),
        ("hard.csv", "an input"),
    ],
)
def test_a_bad_path_is_refused(tmp_path, monkeypatch, path, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "table.csv").touch()
    (tmp_path / "soft.csv").symlink_to("table.csv")
    (tmp_path / "hard.csv").hardlink_to("table.csv")
    check_paths(["fine.JSON"], inputs=["table.csv", None])
    with pytest.raises(UserError, match=message):
        check_paths(["fine.json", path], inputs=["table.csv", None])
    assert len(list(tmp_path.iterdir())) == 4


def test_a_failed_write_keeps_the_old_file(result, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        result.save(tmp_path / "r.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_saving_keeps_a_link_and_the_permissions(result, tmp_path):
    (tmp_path / "private.json").touch(mode=0o600)
    (tmp_path / "link.json").symlink_to("private.json")
    result.save(tmp_path / "link.json")
    assert cgsearch.load(tmp_path / "private.json").graph == result.graph
    assert (tmp_path / "private.json").stat().st_mode & 0o777 == 0o600
