import pytest

from cgsearch.errors import UserError
from cgsearch.support.yaml import MOST_BYTES, load_yaml, parse_yaml

DOUBLINGS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))


def test_scalars_mean_what_they_seem_to():
    assert parse_yaml("[1e-3, 10, true, ~, no, 010, 1:30]", "f").data == [0.001, 10, True, None, "no", "010", "1:30"]
    assert parse_yaml("[1.50, null, true]", "f", as_text=True).data == ["1.50", "null", "true"]


def test_a_merge_may_override_a_key():
    assert parse_yaml("a: &a {x: 1, y: 1}\nb: &b {<<: *a, x: 2}\nc: {<<: *b}", "f").data["c"] == {"x": 2, "y": 1}


def test_values_know_their_lines():
    document = parse_yaml("a: 1\nb:\n  - x\n  - y: 2\n", "f")
    assert [document.where(path) for path in (["b"], ["b", 1, "y"], ["b", 0, "absent"])] == [
        f"f, line {line}" for line in (2, 4, 3)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: the key 'a' is already on line 1"),
        ("a:\n\t- b", "line 2.*not tabs"),
        ("a: [1\nb: 2", "line 2.*from line 1"),
        ("a: !!python/name:len", "line 1: could not determine a constructor"),
        ("a: !!bool maybe", "not valid YAML"),
        ("a: \x01", "not valid YAML"),
        pytest.param("[" * 31 + "]" * 31, "limit of 30 levels", id="deep"),
        pytest.param(DOUBLINGS, "limit of 500,000 values", id="doublings"),
        ("a: &a [*a]", "limit of 500,000 values"),
    ],
)
def test_bad_yaml_is_refused_with_its_line(text, message):
    with pytest.raises(UserError, match=message):
        parse_yaml(text, "f")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "f").write_bytes("größe: 3 °C\r\n".encode(encoding))
    assert load_yaml(tmp_path / "f").data == {"größe": "3 °C"}


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(b"#" * (MOST_BYTES + 1))
    with pytest.raises(UserError, match="limit of 4 MiB"):
        load_yaml(tmp_path / "f")
