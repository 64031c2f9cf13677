"""The export is held against every graph that its undecided edges allow, and is read by dagitty itself."""

import json
import shutil
import subprocess
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest

from cgsearch.inference.record import Edge, Record
from cgsearch.reports.dagitty import to_dagitty
from cgsearch.reports.dowhy import to_dowhy

NODES = "abcde"
DAGITTY = """
const fs = require("fs"), dagitty = new Function(fs.readFileSync(process.argv[1], "utf8") + "; return DAGitty")();
const ids = nodes => nodes.map(node => node.id), analyse = dagitty.GraphAnalyzer;
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(text => {
  const graph = dagitty.GraphParser.parseGuess(text), latent = ids(graph.getLatentNodes());
  const columns = ids(graph.getVertices()).filter(id => !latent.includes(id)), adjustments = [];
  for (const a of columns) for (const b of columns) if (a != b) {
    const posed = dagitty.GraphParser.parseGuess(text);
    posed.addSource(a); posed.addTarget(b);
    adjustments.push(...analyse.listMsasTotalEffect(posed).map(set => [a, b, ids(set)]));
  }
  const independences = analyse.listMinimalImplications(graph).flatMap(([a, b, sets]) => sets.map(s => [a, b, ids(s)]));
  return {columns, valid: analyse.validate(graph), edges: graph.getEdges().length, adjustments, independences};
})));
"""


@pytest.fixture
def dagitty(public_data):
    """What dagitty makes of each text. Its library is js/dagitty-alg.js in the R package."""
    library = public_data / "dagitty/dagitty-alg.js"
    if not (library.exists() and shutil.which("node")):
        pytest.skip("needs Node.js, and dagitty/dagitty-alg.js among the public data")
    return lambda texts: json.loads(
        subprocess.check_output(["node", "-e", DAGITTY, library], input=json.dumps(texts).encode())
    )


def edge(a, b, kind, decided=True):
    return Edge(source=a, target=b, kind=kind, decided=decided, evidence=1, direction_evidence=1)


def record(edges):
    return Record(nodes=list(NODES), score=0, edges=edges, ranking=[])


def drawn(seed):
    """Five edges, bows among them, of which up to three are undecided."""
    rng = np.random.default_rng(seed)
    pairs = list(combinations(rng.permutation(list(NODES)).tolist(), 2))
    places = [(*pair, kind) for pair in pairs for kind in ("directed", "undirected")]
    chosen = rng.choice(len(places), 5, replace=False, p=np.tile([0.08, 0.02], len(pairs)))
    return record([edge(*places[index], decided=turn >= seed % 4) for turn, index in enumerate(chosen)])


def completions(found):
    """Each DAG, with hidden causes, that comes of settling the undecided edges."""
    ways = [
        [e] if e.decided else [edge(a, b, "directed"), edge(b, a, "directed"), edge(a, b, "undirected")]
        for e in found.edges
        for a, b in [(e.source, e.target)]
    ]
    return list(filter(nx.is_directed_acyclic_graph, (to_dowhy(record(list(edges))) for edges in product(*ways))))


def parsed(text):
    graph = nx.DiGraph()
    graph.add_nodes_from(NODES)
    for a, mark, b in (line.split('"')[1:4] for line in text.splitlines() if "->" in line):
        graph.add_edges_from([(a, b)] if mark == " -> " else [((a, b), a), ((a, b), b)])
    return graph


def separates(graph, a, b, given):
    return nx.is_d_separator(graph, a, b, set(given))


def adjusts(graph, a, b, given):
    """The adjustment criterion of Shpitser, VanderWeele and Robins (2010)."""
    mediators = nx.descendants(graph, a) & (nx.ancestors(graph, b) | {b})
    forbidden = mediators.union(*(nx.descendants(graph, node) for node in mediators))
    back_doors = nx.restricted_view(graph, [], [(a, node) for node in mediators])
    return not forbidden.intersection(given) and separates(back_doors, a, b, given)


@pytest.mark.parametrize("claim", [separates, adjusts])
def test_every_claim_holds_however_the_undecided_edges_lie(claim):
    questions = [(a, b, rest) for a, b, *others in permutations(NODES) for rest in ([], others[:1], others[:2], others)]
    questions, made = {(a, b, frozenset(rest)) for a, b, rest in questions}, 0
    for found in map(drawn, range(24)):
        graph, truths = parsed(to_dagitty(found)), completions(found)
        claims = [question for question in questions if claim(graph, *question)]
        assert all(claim(truth, *question) for truth in truths for question in claims), found.edges
        if all(edge.decided for edge in found.edges):
            assert claims == [question for question in questions if claim(truths[0], *question)]
        else:
            made += len(claims)
    assert made > 100


def test_a_hidden_cause_of_one_member_may_reach_the_whole_block():
    guesses = [edge("d", "e", "directed", False), edge("b", "a", "directed", False)]
    found = record([edge("c", "d", "undirected"), edge("d", "a", "directed"), edge("b", "e", "directed"), *guesses])
    assert not all(separates(truth, "c", "b", []) for truth in completions(found))
    assert not separates(parsed(to_dagitty(found)), "c", "b", [])


def test_only_decided_arrows_join_two_columns(result):
    text = result.to_dagitty()
    assert text.startswith("dag {") and '"c" <-> "g"' in text and '"d" <-> "f"' in text
    assert set(parsed(text).subgraph(result.graph.nodes).edges) == {("a", "b"), ("b", "c"), ("a", "d")}


def test_dagitty_itself_claims_nothing_more(dagitty):
    records = [drawn(seed) for seed in range(100, 140)]
    readings = dagitty(list(map(to_dagitty, records)))
    for found, read in zip(records, readings, strict=True):
        assert read["valid"] and read["columns"] == list(NODES)
        for truth in completions(found):
            assert all(separates(truth, *claim) for claim in read["independences"]), found.edges
            assert all(adjusts(truth, *claim) for claim in read["adjustments"]), found.edges
    assert all(sum(len(read[kind]) for read in readings) > 40 for kind in ("independences", "adjustments"))


def test_dagitty_reads_any_names(dagitty, result, odd_result, named_result):
    reserved = named_result(["node", "node_", "graph", "constructor", "__proto__", "?1 in", "a\nb", "a\\nb"])
    plain, odd, renamed = dagitty([each.to_dagitty() for each in (result, odd_result, reserved)])
    assert odd["columns"] == list(odd_result.graph.nodes)
    assert renamed["columns"] == ["node__", "node_", "graph_", "constructor_", "__proto___", "?1 in", "a\\nb_", "a\\nb"]
    assert plain["edges"] == odd["edges"] == renamed["edges"]


def test_reserved_names_keep_their_label(named_result):
    lines = named_result(["node", "node_", "constructor", *"defgh"]).to_dagitty().splitlines()
    assert lines[1:4] == ['"node__" [label="node"]', '"node_"', '"constructor_" [label="constructor"]']
