"""Graphs as text: `a -> b <- c; c -- d; e`.

Semicolons or line breaks part the statements. A statement is a lone name, or names joined by `->`, `<-` and `--`.
A name may hold spaces and most punctuation as it is. Any other name stands in single or double quotes, and a quote
inside those is doubled.
"""

import re
from collections.abc import Sequence

from cgsearch.errors import UserError

Edge = tuple[str, str]

_BARE = r"""(?!["'\s])(?:(?!->|<-|--)[^;\r\n])++"""
_STEP = re.compile(
    rf"""[\s]*+(?P<name>"(?:[^"]|"")*+"|'(?:[^']|'')*+'|{_BARE})[^\S\r\n]*+"""
    r"(?:(?P<mark>->|<-|--)(?![-<>])|(?:[;\r\n][;\s]*+|\Z))"
)


def parse_graph(text: str) -> tuple[list[str], list[Edge], list[Edge]]:
    """The names in their order, the (cause, effect) arrows and the undirected edges."""
    names: list[str] = []
    arrows: list[Edge] = []
    links: list[Edge] = []
    text = text.lstrip("; \t\r\n")
    position, mark = 0, None
    while position < len(text) or mark:
        step = _STEP.match(text, position)
        if not step:
            raise UserError(
                f"Cannot read the graph at {text[max(0, position - 30) : position + 30].strip()!r}. Write edges as"
                " 'a -> b; b -- c', and put a name in quotes if it holds a semicolon or an arrow."
            )
        names.append(_unquote(step["name"]))
        if mark:
            a, b = names[-2:]
            (links if mark == "--" else arrows).append((b, a) if mark == "<-" else (a, b))
        position, mark = step.end(), step["mark"]
    return names, arrows, links


def format_graph(names: Sequence[str], arrows: Sequence[Edge], links: Sequence[Edge]) -> str:
    joined = {name for edge in (*arrows, *links) for name in edge}
    return "; ".join(
        [f"{quote(a)} -> {quote(b)}" for a, b in arrows]
        + [f"{quote(a)} -- {quote(b)}" for a, b in links]
        + [quote(name) for name in names if name not in joined]
    )


def quote(name: str) -> str:
    """A name as the notation writes it: in quotes only if it needs them."""
    if re.fullmatch(_BARE, name) and name == name.strip():
        return name
    return '"' + name.replace('"', '""') + '"'


def _unquote(written: str) -> str:
    first = written[0]
    return written[1:-1].replace(first * 2, first) if first in "\"'" else written.strip()
