"""Public files are read as they are."""

import pytest

from cgsearch.errors import UserError
from cgsearch.graphs.knowledge import load_knowledge
from cgsearch.graphs.spaces.acyclic import ChainGraphs
from cgsearch.tables import prepare


def files(public_data, name):
    """The prepared table of a folder, and its knowledge files."""
    paths = list((public_data / "cmu" / name).iterdir())
    [data] = [path for path in paths if "knowledge" not in path.name]
    return prepare(data), [load_knowledge(path) for path in paths if path != data]


@pytest.mark.parametrize(
    ("name", "shape", "required"),
    [
        ("airfoil-self-noise", (1503, 6), 0),
        ("auto-mpg", (392, 8), 0),
        ("boston-housing", (506, 14), 0),
        ("credit-approval", (690, 16), 0),
        ("wine-quality", (5320, 13), 2),  # 1,177 rows of the file are copies
        ("yacht-hydrodynamics", (308, 7), 1),
    ],
)
def test_tetrads_examples(name, shape, required, public_data):
    prepared, known = files(public_data, name)
    assert prepared.table.values.shape == shape
    assert sum(len(knowledge.rules(prepared, ChainGraphs()).required) for knowledge in known) == 2 * required


@pytest.mark.parametrize(
    ("name", "groups"),
    [("yacht-hydrodynamics", [22]), ("airfoil-self-noise", [106]), ("abalone", []), ("wine-quality", [])],
)
def test_hulls_and_runs_are_groups_and_rounded_measurements_are_not(name, groups, public_data):
    assert [len(grouping.sizes) for grouping in files(public_data, name)[0].table.groupings] == groups


@pytest.mark.parametrize(("name", "nearest"), [("abalone", "Shucked"), ("algerian-forest-fires", "month")])
def test_knowledge_with_other_names_gets_the_nearest(name, nearest, public_data):
    prepared, [knowledge] = files(public_data, name)
    with pytest.raises(UserError, match=f"nearest name is '{nearest}'"):
        knowledge.rules(prepared, ChainGraphs())


@pytest.mark.parametrize("name", ["asia", "alarm", "child", "insurance"])
def test_samples_of_discrete_networks_keep_every_row(name, public_data):
    assert prepare(public_data / "networks" / name / "data.csv").table.rows == 5000


def test_galtons_families_are_groups(public_data):
    prepared = prepare(public_data / "ordered" / "galton-stature.mixed.txt")
    assert (prepared.left_out, prepared.table.rows) == ({"family": "identifier"}, 898)
    assert "by family, each with its own father, mother" in " ".join(prepared.notices)


def test_the_real_interest_rate_is_the_only_formula(public_data):
    assert prepare(public_data / "series" / "macrodata.csv").determined == [("infl", "realint", "tbilrate")]


def test_a_raw_instrument_log(public_data):
    prepared = prepare(public_data / "light_tunnel" / "data.csv")
    assert prepared.left_out == {"timestamp": "date", "counter": "identifier"}
    assert (len(prepared.nodes), prepared.table.values.shape) == (44, (10_000, 22))
