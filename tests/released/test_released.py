"""Files that released versions wrote, each in a folder named for its commit. They must keep opening, unedited."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import cgsearch
from cgsearch.cli import main
from cgsearch.studies.running.launching import RunRecord

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/checkpoint"))]
FORMATS = ["json", "csv", "html", "svg", "dot", "graphml", "gml", "dagitty"]


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def lost(old, new, place=""):
    """The places in the old JSON data whose values the new data lack. It may hold more."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [gap for key in old for gap in lost(old[key], new.get(key), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [gap for index, pair in enumerate(zip(old, new, strict=True)) for gap in lost(*pair, f"{place}.{index}")]
    return [] if old == new else [place]


def test_results_open_whole(release, tmp_path):
    files = [release / "orchard.json", *release.glob("experiment/runs/*/result.json")]
    assert len(files) > 1
    for file in files:
        stored, result = json.loads(file.read_text()), cgsearch.load(file)
        columns = ["source", "target", "kind", "decided"]
        assert result.edges[columns].values.tolist() == [[edge[key] for key in columns] for edge in stored["edges"]]
        assert (list(result.graph.nodes), result.score) == (stored["nodes"], stored["score"])
        result.save(tmp_path / "again.json")
        assert set(lost(stored, json.loads((tmp_path / "again.json").read_text()))) <= {".format"}
        assert str(cgsearch.load(tmp_path / "again.json")) == str(result)


def test_a_result_is_drawn_and_exported(release, tmp_path):
    files = [tmp_path / f"out.{extension}" for extension in FORMATS]
    outcome = CliRunner().invoke(main, ["report", str(release / "orchard.json"), *(f"--out={file}" for file in files)])
    assert outcome.exit_code == 0, outcome.output
    assert all("mildew" in text for text in [outcome.stdout, *(file.read_text("utf-8") for file in files)])


def test_a_checkpoint_is_set_aside_whole_and_the_search_goes_on(release, caplog):
    def learn(**options):
        return cgsearch.learn(release / "orchard.csv", columns=["rainfall", "mildew", "harvest"], **options)

    folder = release / "checkpoint"
    before, fresh = contents(folder), learn()
    first = learn(checkpoint=folder)
    assert first.ranking == fresh.ranking and not first.counts.get("replayed")
    assert "set aside" in caplog.text and contents(folder / "stale-1") == before
    caplog.clear()
    again = learn(checkpoint=folder)
    assert again.ranking == fresh.ranking and again.counts["replayed"] and "set aside" not in caplog.text


def test_an_experiment_goes_on_in_its_folder_and_keeps_the_old_runs(release):
    out = release / "experiment"
    before = contents(out / "runs")
    outcome = CliRunner().invoke(
        main, ["run", str(release / "smoke.yaml"), f"--out={out}", "--method=linear", "--workers=1"]
    )
    assert outcome.exit_code == 0, outcome.output
    results = pd.read_csv(out / "results.csv")
    assert list(results["status"]) == ["ok"] * 6
    assert before.items() <= contents(out / "runs").items()
    assert not set(results["run"]) & {file.parts[0] for file in before}, "figures of other code were taken as ours"


def test_the_records_of_runs_are_read_whole(release):
    files = list(release.glob("experiment/runs/*/run.json"))
    assert files
    for text in map(Path.read_text, files):
        assert set(lost(json.loads(text), json.loads(RunRecord.model_validate_json(text).model_dump_json()))) <= {
            ".format"
        }
