from cgsearch.inference.record import Edge, Hidden, Record
from cgsearch.reports import legend
from cgsearch.result import Result


def row(result, edge):
    [line] = [line for line in str(result).splitlines() if line.strip().startswith(edge)]
    return " ".join(line.split())


def test_it_opens_with_the_findings_what_is_open_and_what_would_settle_it(result):
    assert [" ".join(paragraph.split()) for paragraph in str(result).split("\n\n")[:2]] == [
        "trial.csv: 8 variables, 100 rows, 7 edges.",
        "Found, with sizes in standard deviations: a = h raises the chance of b = h (+0.80), and b lowers c (-0.20)."
        " Something outside the table moves both d and e, and 1 more pair."
        " The edge between c and g is undecided, and so is one more."
        " An experiment that sets c could settle one of them. Take care: the model does not fit 1 variable.",
    ]


def test_each_edge_reads_as_what_may_be_claimed(result):
    assert row(result, "a -> b") == "a -> b 99% +0.80 90% 20% cause, by collider"
    assert row(result, "a -> d") == "a -> d 99% 0% supplied"
    assert row(result, "d -- e") == "d -- e 95% 0% dependent errors"
    assert row(result, "c -?> g") == "c -?> g 60% 0.30 0% undecided: g -> c fits nearly as well"
    assert row(result, "g -?- h") == "g -?- h 50% 0% undecided"
    assert "hidden common cause" in str(result) and "Evidence" not in str(result)


def test_without_probabilities_the_score_speaks(unrated):
    assert row(unrated, "a -> b") == "a -> b 960.1 140.2 90% 20% cause"
    assert "Found: a acts on b, and b acts on c." in str(unrated)


def test_no_undecided_edge_shows_the_probability_of_a_decided_one():
    assert list(map(legend.probability, [0.899, 0.9, 0.29, 1.0])) == ["89%", "90%", "29%", "99%"]


def test_a_missing_check_says_why(result):
    for finished, why in (True, "30 independent rows"), (False, "stopped early"):
        text = str(Result(result.record.model_copy(update={"finished": finished, "check": None})))
        assert why in text.splitlines()[-1]


def test_doubts_are_named(result):
    text = " ".join(str(result).split())
    assert "Model check: failed at b." in text
    assert "most resamples disagree: a -> b" in text
    assert "consensus drops a -> b" in text
    assert "Unfinished" not in text
    assert "Unfinished" in str(Result(result.record.model_copy(update={"finished": False})))


def test_a_graph_without_edges_has_no_key_to_their_columns(result):
    text = str(Result(result.record.model_copy(update={"edges": []})))
    assert "repeated on 10 resamples of 64 rows" in text
    assert "Found is" not in text


def test_columns_line_up_with_wide_letters(odd_result):
    table = str(odd_result).split("\n\n")[2].splitlines()[1:]
    assert legend.width("温度") == 4
    assert len({legend.width(line.rpartition("%")[0].partition("%")[0]) for line in table}) == 1


def test_a_name_cannot_steer_the_terminal(named_result):
    text = str(named_result(["\x1b[2J", "two\nlines", *"cdefgh"]))
    assert "\x1b" not in text
    assert r"\x1b[2J -> two\nlines" in text


def guess(source, target, **more):
    unweighed = {"evidence": None, "direction_evidence": None, "decided": False}
    return Edge(source=source, target=target, kind="directed", **unweighed, **more)


def proposed(*edges, shifts=()):
    return Result(Record(nodes=list("abcy"), score=0, edges=edges, ranking=[], shifts=shifts)).next_experiment


def test_an_outcome_is_the_last_column_to_set():
    assert proposed(guess("a", "y"), guess("b", "y"), guess("c", "y")) == ("a", 1)
    assert proposed(guess("a", "y"), shifts=[("trial", "a")]) == ("y", 1)


def test_a_lagged_arrow_is_settled_at_its_source_alone():
    assert proposed(guess("a", "a", lag=1)) == ("a", 1)
    assert proposed(guess("a", "y", lag=1), shifts=[("trial", "a")]) is None


def test_an_undecided_hidden_cause_counts_as_open(result):
    arrows = [guess("hidden 1", column) for column in "fgh"]
    cause = Hidden(name="hidden 1", columns=list("fgh"), evidence=2, probability=0.6, edges=arrows)
    record = result.record.model_copy(update={"edges": result.record.edges[:2], "hidden": [cause]})
    text = " ".join(str(Result(record)).split())
    assert "A cause outside the table may lie behind 3 of the variables. What hidden 1 does is undecided." in text
    assert "No edge" not in text
