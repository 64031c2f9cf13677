from cgsearch.reports import legend
from cgsearch.result import Result


def row(result, edge):
    [line] = [line for line in str(result).splitlines() if line.strip().startswith(edge)]
    return " ".join(line.split())


def test_each_edge_reads_as_what_may_be_claimed(result):
    assert row(result, "a -> b") == "a -> b cause 960.1 140.2 90% 20%"
    assert row(result, "a -> d") == "a -> d supplied - - 0% -"
    assert row(result, "d -- e").startswith("d -- e dependent errors 31.0 20.0")
    assert row(result, "c -?> g").startswith("c -?> g undecided 8.0 0.5")
    assert row(result, "g -?- h").startswith("g -?- h undecided")
    assert "hidden common cause" in str(result)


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
    table = str(odd_result).split("\n\n")[1]
    assert legend.width("温度") == 4
    assert len({legend.width(line) for line in table.splitlines()}) == 1


def test_a_name_cannot_steer_the_terminal(named_result):
    text = str(named_result(["\x1b[2J", "two\nlines", *"cdefgh"]))
    assert "\x1b" not in text
    assert r"\x1b[2J -> two\nlines" in text
