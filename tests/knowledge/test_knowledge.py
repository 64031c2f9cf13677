import json
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from cgsearch.errors import UserError
from cgsearch.graphs.knowledge import load_knowledge
from cgsearch.graphs.rules import Rules
from cgsearch.graphs.spaces.acyclic import AcyclicMixedGraphs, ChainGraphs, Dags
from cgsearch.graphs.structure import FORWARD, LINK, Move, Structure
from cgsearch.tables import Prepared, prepare
from cgsearch.tables.table import Table

NAMES = "abcd"
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=list("dcba"))
PREPARED = prepare(FRAME.assign(fixed=1, id=range(40), spare=FRAME.a**3), exclude=["spare"])
CG = ChainGraphs()


def rules_of(spec, space=CG):
    return load_knowledge(spec).rules(PREPARED, space)


def forbidden(rules):
    """The single edges that the rules forbid, as "a>b" and "a-b"."""
    rules = Rules(rules.forbidden)
    arrows = {f"{NAMES[a]}>{NAMES[b]}" for a, b in permutations(range(4), 2) if not rules.allow(a, b, FORWARD)}
    return arrows | {f"{NAMES[a]}-{NAMES[b]}" for a, b in combinations(range(4), 2) if not rules.allow(a, b, LINK)}


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "known").write_text(text, encoding="utf-8")
        return tmp_path / "known"

    return write


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("tiers: [[a, b], [c]]", "c>a c>b"),
        ("tiers: [a, b, c]", "b>a c>a c>b"),
        ("forbidden: [a -> b, c <- d, d -- a]", "a>b d>c a-d"),
        ("forbidden: a -> b; b -> a", "a>b b>a"),
        ("forbidden: [a -> b, b -> a]\nforbid_links_too: true", "a>b b>a a-b"),
        ("forbidden: ['* -> a']", "b>a c>a d>a"),
        ("forbidden: [{from: [a, b], to: c}]", "a>c b>c"),
        ("no_edges_within: [[a, b]]", "a>b b>a a-b"),
        ("tiers: [[id, fixed, a], [spare, b]]\nforbidden: [fixed -> c]", "b>a"),
        ("tiers:\nrequired:\nmax_parents:", ""),
        ("/knowledge\naddtemporal\n\n2 c\n1  a\tb\n\nforbiddirect\nd a\n\nrequiredirect", "c>a c>b d>a"),
        ("/knowledge\naddtemporal\n1* a b\n2 c", "a>b b>a a-b c>a c>b"),
        ("/knowledge\naddtemporal\n0- a\n1 b\n2 c", "b>a c>a c>b a>c a-c"),
        ("// note\n/knowledge\nforbiddirect\na b\nb a", "a>b b>a a-b"),
        ("/knowledge\nforbiddengroup\na b\nc d", "a>c a>d b>c b>d"),
        ('/knowledge comma\naddtemporal\n1 a, "b"\n2 c\ntierstructure more\n1 d\n2 a', "c>a c>b a>d"),
    ],
)
def test_what_a_file_forbids_and_its_record_too(text, edges, file):
    knowledge = load_knowledge(file(text))
    assert forbidden(rules_of(knowledge)) == set(edges.split())
    assert rules_of(json.loads(json.dumps(knowledge.record()))) == rules_of(knowledge)


def test_all_forms_require_the_same(file):
    expected = Rules.of(4, required=[Move(0, 1, FORWARD), Move(0, 2, FORWARD)])
    assert rules_of({"required": [("a", "b"), "c <- a"]}) == expected
    assert rules_of(file("required:\n  - a -> b\n  - 'a -> c'")) == expected
    assert rules_of(file("/knowledge\nrequiredirect\na b\na c")) == expected
    assert rules_of(file("/knowledge\nrequiredgroup\na\nb c")) == expected
    assert rules_of(None) == rules_of({}) == Rules()


def test_names_that_yaml_would_turn_into_values(file):
    prepared = prepare(FRAME.set_axis(["no", "1.50", "null", "007"], axis=1))
    rules = load_knowledge(file("tiers: [[no, 1.50], [null, 007]]")).rules(prepared, CG)
    assert [rules.allow(0, other, FORWARD) for other in (1, 2, 3)] == [False, False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tiers: [[a], [b]]\nrequired: [b -> a]", r"contradict.*required b -> a .*line 2.*earlier tier.*\[b\].*line 1"),
        ("required: [a -- b]\nforbidden: [b -- a]", "contradict.*required a -- b.*forbidden a -- b"),
        ("required: [a -> b, b -> a]", "both directions.*a -> b.*b -> a"),
        ("required: [a -> b, b -> c, c -> a]", "a cycle.*a -> b.*b -> c.*c -> a"),
        ("required: [a -> c, b -> c]\nmax_parents: 1", "max_parents is 1.*'c'.*a -> c.*b -> c"),
        ("required: [a -> b, b -- c, c -- a]", "space cg.*aadmg.*a -> b.*b -- c.*a -- c"),
        ("tiers:\n- [a, b]\n- [a]", "'a' is in two tiers.*line 2.*line 3"),
        ("tiers: [[A]]\nrequired: [b -> fixd]", "line 1.*nearest name is 'a'.*line 2.*nearest name is 'fixed'"),
        ("required: [fixed -> a]", "Cannot obey required fixed -> a.*is constant"),
        ("required: [id -> a]", r"'id' was left out \(identifier\).*--types"),
        ("forbiden: [a -> b]", "line 1.*nearest name is 'forbidden'"),
        ("required:\n- a -> b\n- a > c", "line 3: Expected an edge"),
        ("required: [[a, b]]", "Expected an edge"),
        ("required: [a -> a]", "line 1.*itself"),
        ("tiers: {first: [a]}", "Expected names"),
        ("no_edges_within: [a, b]", "list of groups"),
        ("max_parents: -1", "whole number"),
        ("- a -> b", "is a mapping"),
        ("", "is empty"),
        ("/knowledge\naddtemporal\n1 a\n2 b\nrequiredirect\nb a", "required b -> a .*line 6.*line 4"),
        ("/knowledge\naddtemporal\n1* a b\nrequiredirect\nb a", r"no edges within \[a, b\]"),
        ("/knowledge\naddtemporal\nfirst a", "line 3: Expected a tier"),
        ("/knowledge\nforbiddirect\na b c", "line 3: Expected two names"),
        ("/knowledge\nforbid\na b", "line 2: Expected one of"),
        ("/knowledge\nrequiredgroup\na b", "line 3: A group needs"),
    ],
)
def test_mistakes_are_refused_with_the_rules_and_their_lines(text, message, file):
    with pytest.raises(UserError, match=f"(?s){message}"):
        rules_of(file(text))


def test_only_the_rules_that_clash_are_quoted():
    with pytest.raises(UserError) as error:
        rules_of({"required": ["a -> d", "a -> b", "b -> d", "b -> c", "c -> a", "c -> d"]})
    assert "-> d" not in str(error.value)


def test_the_space_decides_which_edges_can_be_required():
    bow = {"required": ["a -> b", "a -- b"]}
    assert rules_of(bow, AcyclicMixedGraphs()).required[0, 1] == FORWARD | LINK
    for spec, space in [(bow, CG), ({"required": "a -- b"}, Dags())]:
        with pytest.raises(UserError, match=f"No graph of the space {space.name}"):
            rules_of(spec, space)


def test_a_required_edge_lapses_with_a_notice_if_the_user_excludes_its_column():
    knowledge = load_knowledge({"required": ["spare -> a"]})
    assert rules_of(knowledge) == Rules()
    assert knowledge.notices(PREPARED) == ["Not required, as a column is excluded: spare -> a."]


def test_a_thousand_tiers():
    names = tuple(f"x{node:03}" for node in range(1000))
    prepared = Prepared(Table(names, np.zeros((1, 1000)), ((),) * 1000), names, [], dict.fromkeys(names, "number"), [])
    rules = load_knowledge({"tiers": names}).rules(prepared, CG)
    assert (rules.allow(3, 900, FORWARD), rules.allow(900, 3, FORWARD)) == (True, False)
    assert sum(map(len, rules.forbidden)) == 1000**2


MOVES = st.builds(
    lambda pair, marks: Move(*pair, marks),
    st.sampled_from(list(permutations(range(4), 2))),
    st.sampled_from(AcyclicMixedGraphs.marks),
)


@given(st.lists(MOVES, max_size=3), st.sampled_from([None, 1, 2]), st.lists(MOVES, min_size=20, max_size=30))
def test_admitting_a_move_agrees_with_checking_the_whole_graph(banned, max_parents, moves):
    blocks = [([a], [b], marks) for a, b, marks in banned if {a, b} != {0, 1}]
    rules = Rules.of(4, blocks, [Move(0, 1, FORWARD)], max_parents)
    graph = Structure.of(4, [(0, 1)])
    for move in moves:
        assert rules.admit(graph, move) == rules.hold(graph.apply(move))
        graph = graph.apply(move) if rules.admit(graph, move) else graph
