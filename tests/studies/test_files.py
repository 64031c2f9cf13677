import json
import re
from pathlib import Path

import jsonschema
import pytest

from cgsearch import Graph, UserError, simulate
from cgsearch.studies.spec.schema import schema
from cgsearch.support.yaml import load_yaml

SHIPPED = Path(__file__).parents[2] / "experiments"
DATA = "data: [{simulate: {}}]\n"


def test_lists_sweep_at_any_depth(load):
    runs = load("""
        data:
          - {name: d, simulate: {nodes: [3, 4], rows: [50]}}
          - {name: e, simulate: {nodes: 3}, seeds: [7]}
        methods:
          - {name: m, regressor: [linear, {name: gp, width: [1, 2]}], columns: [x1, x2], only: d}
          - {name: n, columns: [[x1, x2], [x1, x3]], skip: d}
        seeds: {first: 5, count: 2}
    """).runs
    regressors = ["linear", "gp width=1", "gp width=2"]
    assert [(run.variant.label, run.data.label, run.seed) for run in runs] == [
        *((f"m (regressor={r})", f"d (nodes={n})", seed) for r in regressors for n in (3, 4) for seed in (5, 6)),
        ("n (columns=x1 x2)", "e", 7),
        ("n (columns=x1 x3)", "e", 7),
    ]
    assert len({run.identity for run in runs}) == len(runs)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (DATA + "seedz: 3", 2, "'seeds'"),
        (DATA + "seeds: 0", 2, "seeds"),
        (DATA + "seeds: 1000000000000", 2, "limit"),
        (DATA + "metrics:\n- shd\n- arow_f1", 4, "'arrow_f1'"),
        (DATA + "methods:\n- name: a\n  scor: hsic", 4, "'score'"),
        (DATA + "methods:\n- name: a\n  score: [hsic, evidense]", 4, "'evidence'"),
        (DATA + "methods:\n- strategy:\n    name: random\n    drawz: 3", 5, "'draws'"),
        (DATA + "methods:\n- preset: pena-hsic\n  strategy:\n    draws: 0", 5, "draws"),
        (DATA + "methods:\n- name: a\n  seed: 1", 4, "'seeds'"),
        (DATA + "methods:\n- name: a\n  only: simulatoin", 4, "'simulation'"),
        (DATA + "methods:\n- name: a\n  space: []", 4, "empty"),
        (DATA + "methods:\n- space: dag\n- space: cg", 4, "Name them apart"),
        (DATA + "methods:\n- name: a\n  command: [no-such-program]", 4, "no-such-program"),
        (DATA + "methods:\n- name: a\n  knowledge: absent.yaml", 4, "absent.yaml"),
        (DATA + "methods:\n- name: a\n  orient:\n    regresor: gp", 5, "'regressor'"),
        ("data:\n- simulate:\n    nodes: 3\n    noise: skewd", 4, "'skewed'"),
        ("data:\n- name: a\n  simulat: {}", 3, "'simulate'"),
        ("data:\n- name: a\n  dataset: tubingen", 3, "'tuebingen'"),
        ("data:\n- name: a\n  file: tabel.csv", 3, "'table.csv'"),
        ("data:\n- name: a\n  file: $NOT_SET_ANYWHERE/a.csv", 3, "NOT_SET_ANYWHERE"),
        ("data:\n- file: table.csv\n  columns: [x1, y2]", 3, "'x2'"),
        ("data:\n- file: table.csv\n  truth: x1 -> y2", 3, "'x2'"),
        ("data:\n- file: table.csv\n  columns: [x1, x3]\n  truth: x1 -> y2", 4, "'x2'"),
        ("- a list", 1, "keys"),
        ("data: !!python/object/apply:os.getcwd []", 1, "constructor"),
    ],
)
def test_a_mistake_is_told_with_its_line(load, tmp_path, text, line, words):
    simulate(nodes=3, rows=30).data.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(UserError, match=rf"study.yaml, line {line}\b.*{re.escape(words)}"):
        load(text)


def test_a_star_pairs_tables_with_truths_which_narrow_to_the_columns(load, tmp_path):
    truths = {1: "source,target\nx1,x2\nx2,x3\n", 2: "\ufeffSource;Target;Kind\r\nx2;x1;undirected\r\n;;\r\n"}
    for seed, truth in truths.items():
        simulate(nodes=3, rows=30, seed=seed).data.to_csv(tmp_path / f"data{seed}.csv", index=False)
        (tmp_path / f"truth{seed}.csv").write_bytes(truth.encode())
    runs = load("data: [{file: data*.csv, truth: truth*.csv, columns: [x1, x2]}]").runs
    assert [run.case.sample(0).truth for run in runs] == [Graph.parse("x1 -> x2"), Graph.parse("x1 -- x2")]


def test_pairs_are_swapped_by_the_seed_and_the_truth_follows(load, tmp_path):
    (tmp_path / "one.csv").write_text("a,b\n" + "".join(f"{i * i},{i + 0.5}\n" for i in range(30)))
    (tmp_path / "index.csv").write_text("file,cause,weight\none.csv,b,0.25\n")
    runs = load("{data: [{pairs: .}], seeds: 10}").runs
    samples = [run.case.sample(run.seed) for run in runs]
    assert {sample.truth.directed[0] for sample in samples} == {("x", "y"), ("y", "x")}
    assert {sample.data[sample.truth.directed[0][0]].max() for sample in samples} == {29.5}
    assert runs[0].case.weight == 0.25


def test_a_run_is_known_by_content_and_not_by_name(load, tmp_path):
    def identity(text):
        return load(text).runs[0].identity

    simulate(nodes=3, rows=30).data.to_csv(tmp_path / "table.csv", index=False)
    before = identity("data: [{file: table.csv}]")
    assert identity("{data: [{name: d, file: table.csv}], methods: [{name: m, space: cg}]}") == before
    assert identity("{data: [{file: table.csv}], methods: [{space: dag}]}") != before
    assert identity("data: [{file: table.csv, truth: x1 -> x2}]") != before
    simulate(nodes=3, rows=30, seed=1).data.to_csv(tmp_path / "table.csv", index=False)
    assert identity("data: [{file: table.csv}]") != before


def test_the_shipped_schema_is_current():
    assert json.loads((SHIPPED / "schema.json").read_text()) == schema(), "run `make schema`"


def test_the_schema_admits_the_shipped_files_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(schema())
    for file in SHIPPED.glob("*.yaml"):
        validator.validate(load_yaml(file).data)
    for entry in {"simulate": {"noise": ["skewd"]}}, {"simulate": {"nodez": 3}}, {"file": "a", "dataset": "dwd"}:
        assert not validator.is_valid({"data": [entry]})
