from base64 import b64decode
from io import BytesIO
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.image import imread

import cgsearch
from cgsearch.inference.record import Edge, Record
from cgsearch.reports.page.charts import Axis
from cgsearch.reports.pictures.layout import lay_out
from cgsearch.reports.pictures.ordering import crossings
from cgsearch.reports.pictures.scene import compose
from cgsearch.reports.pictures.shapes import Box, Shape
from cgsearch.reports.saving import render


def record_of(graph):
    edges = [
        Edge(source=a, target=b, kind=kind, evidence=10, direction_evidence=1, decided=False)
        for kind, pairs in (("directed", graph.directed), ("undirected", graph.undirected))
        for a, b in pairs
    ]
    return Record(nodes=graph.nodes, score=0, edges=edges, ranking=[])


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def inside(point, box, slack=0):
    offset = point - box.centre
    return 2 * abs(offset.real) < box.size.real + slack and 2 * abs(offset.imag) < box.size.imag + slack


@settings(max_examples=12)
@given(st.integers(2, 50), st.floats(0, 2), st.sampled_from(["cg", "aadmg"]), st.booleans())
def test_causes_stand_above_effects_and_nothing_covers_a_box(size, arrows, space, magnified):
    graph = cgsearch.simulate(rows=10, nodes=size, arrows=arrows, space=space).truth
    scene = compose(record_of(graph), magnified and size < 20)
    boxes = [group.items[0] for group in scene.groups if len(group.nodes) == 1]
    assert all(boxes[a].centre.imag < boxes[b].centre.imag for a, b in graph.to_structure(graph.nodes).arrows)
    assert not any(inside(a.centre, b._replace(size=a.size + b.size)) for a, b in combinations(boxes, 2))
    page = Box(scene.size / 2, scene.size, 0, "", "")
    assert all(inside(box.centre, page._replace(size=page.size - box.size)) for box in boxes)
    for edge in (group for group in scene.groups if len(group.nodes) == 2):
        path = edge.items[0].points
        assert inside(path[0], boxes[edge.nodes[0]], 1) and inside(path[-1], boxes[edge.nodes[1]], 24)
        others = [box for node, box in enumerate(boxes) if node not in edge.nodes]
        for a, b, c, d in (path[at : at + 4] for at in range(0, len(path) - 1, 3)):
            for t in 0.1, 0.3, 0.5, 0.7, 0.9:
                point = (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
                assert not any(inside(point, box) for box in others)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_crossings_match_a_plain_count(segments):
    assert crossings(segments) == sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(segments, 2))


def test_a_tree_is_drawn_without_crossings():
    label = [7 * node % 15 for node in range(15)]
    layout = lay_out([40] * 15, [(label[(node - 1) // 2], label[node]) for node in range(1, 15)], [], 500)
    steps = [step for route in layout.routes for step in pairwise(route)]
    assert [crossings([(a.x, b.x) for a, b in steps if a.layer == layer]) for layer in range(3)] == [0, 0, 0]


def test_many_children_with_long_names_fold_into_several_layers():
    assert lay_out([150] * 31, [(0, child) for child in range(1, 31)], [], 500).width < 30 * 150 / 2


def test_a_cycle_can_be_drawn():
    assert {"a", "b", "c"} < set(texts(render(record_of(cgsearch.Graph.parse("a -> b -> c -> a -> c")), ".svg")))


def test_each_reading_has_its_look_and_size_has_weight(result):
    groups = {group.tip.split(":")[0]: group.items for group in compose(result.record).groups if group.tip}
    heads = {edge: [item.fill for item in items[1:] if isinstance(item, Shape)] for edge, items in groups.items()}
    assert groups["a -> b"][0].width > groups["b -> c"][0].width
    assert len({groups[edge][0].colour for edge in ("a -> b", "a -> d", "d -- e", "c -?> g")}) == 4
    assert len({groups[edge][0].dashes for edge in ("a -> b", "d -- e", "c -?> g")}) == 3
    assert heads["d -- e"] == heads["g -?- h"] == [] and heads["a -> b"] != heads["c -?> g"]
    assert (groups["c -?> g"][-1].text, groups["g -?- h"][-1].text) == ("? 0.30", "?")


def test_no_box_covers_a_badge():
    record = record_of(cgsearch.Graph.parse("a -> b -> c; a -> c"))
    scene = compose(record.model_copy(update={"edges": [e.model_copy(update={"size": 0.5}) for e in record.edges]}))
    boxes = [item for group in scene.groups if group.nodes for item in group.items if isinstance(item, Box)]
    assert len(boxes) == 6
    assert not any(inside(a.centre, b._replace(size=a.size + b.size)) for a, b in combinations(boxes, 2))


def test_the_magnified_graph_links_the_errors(result):
    scene, names = compose(result.record, magnified=True), result.graph.magnify().nodes
    links = [{names[node] for node in group.nodes} for group in scene.groups if "dependent errors" in group.tip]
    assert links == [{"U_d", "U_e"}, {"U_e", "U_f"}]


def test_names_stay_text_in_svg_and_in_a_notebook(odd_result):
    assert set(odd_result.graph.nodes) < set(texts(render(odd_result.record, ".svg")))
    shown = odd_result._repr_html_()
    assert "<b>" not in shown and "&lt;b&gt;" in shown
    assert b64decode(shown.split("base64,")[1].split('"')[0]) == render(odd_result.record, ".svg")


def test_png_takes_no_name_for_mathematics_and_tells_of_missing_letters(named_result, caplog):
    record = named_result([r"$\broken{$", "\U000e1234", *"cdefgh"]).record
    pixels = imread(BytesIO(render(record, ".png")))
    assert pixels.shape[1] == pytest.approx(2 * compose(record).size.real, abs=1)
    assert 0.5 < pixels.mean() < 0.99
    assert "No installed font" in caplog.text


def test_years_have_no_commas():
    assert [label for _, label in Axis([2004, 2011], 0, 100).ticks()] == ["2005", "2010"]


@given(st.floats(-1e15, 1e15, width=64), st.floats(0, 1e15))
def test_an_axis_has_a_few_distinct_ticks(low, span):
    places, labels = zip(*Axis([low, low + span], 0, 100).ticks(), strict=True)
    assert 2 <= len(set(labels)) == len(labels) <= 5
    assert all(0 <= place <= 100 for place in places)
