"""The files that an experiment names."""

import os
import re
from difflib import get_close_matches
from glob import escape
from pathlib import Path
from typing import Any

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.named import Graph
from cgsearch.studies import datasets
from cgsearch.support.lists import read_list
from cgsearch.tables import prepare
from cgsearch.tables.regimes.conditions import read_targets


def with_targets(options: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The options with a file of targets written out, so that a change in it is seen."""
    if not isinstance(file := options.get("targets"), Path):
        return options
    return options | {"targets": read_targets(locate(str(file), folder))}


def expand_variables(text: str) -> str:
    """The text with each $NAME or ${NAME} replaced from the environment."""

    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if not os.environ.get(name):
            raise UserError(f"The environment variable {name} is not set.")
        return os.environ[name]

    return re.sub(r"\$([A-Z_][A-Z0-9_]*)|\$\{(\w+)\}", value, text)


def locate(text: str, folder: Path) -> Path:
    """A path as written in an experiment file in this folder."""
    return folder / os.path.expanduser(expand_variables(text))  # noqa: PTH111 (Path's raises on a name like ~$book.xlsx)


def existing(path: Path) -> Path:
    if not path.is_file():
        near = get_close_matches(path.name, [file.name for file in path.parent.glob("*") if file.is_file()], 1)
        raise UserError(f"There is no file {path}." + "".join(f" The nearest name is {name!r}." for name in near))
    return path


def matching_files(pattern: Path) -> list[tuple[Path, str]]:
    """Each file that matches, with the text that the * stands for."""
    before, star, after = pattern.name.partition("*")
    if not star:
        return [(existing(pattern), "")]
    files = sorted(pattern.parent.glob(f"{escape(before)}*{escape(after)}"))
    if not files:
        raise UserError(f"No file matches {pattern}.")
    return [(file, file.name.removeprefix(before).removesuffix(after)) for file in files]


def read_truth(truth: str | list[str], wild: str, folder: Path) -> Graph:
    text = truth if isinstance(truth, str) else "; ".join(truth)
    if not re.search(r"\.(csv|tsv|txt)$", text, re.IGNORECASE):
        return Graph.parse(text)
    edges = read_list(locate(text.replace("*", wild), folder), "source", "target")
    by_kind: dict[str, list[tuple[str, str]]] = {"directed": [], "undirected": []}
    for edge in edges.to_dict("records"):
        if (kind := edge.get("kind", "directed").lower()) not in by_kind:
            raise unknown("kind of edge", kind, by_kind)
        by_kind[kind].append((edge["source"], edge["target"]))
    return Graph((), *by_kind.values())


def read_pair(file: Path, cause: str, weight: str) -> datasets.Pair:
    table = prepare(existing(file), time="none").table
    if table.size != 2 or cause not in table.names:
        raise UserError(f"{file} must have two columns, one of them its cause {cause!r}.")
    if not re.fullmatch(r"\d*\.?\d+([eE][-+]?\d+)?", weight):
        raise UserError(f"The weight of {file} must be a number such as 0.5, not {weight!r}.")
    return datasets.Pair(file.stem, table.values[:, :: 1 if table.names[0] == cause else -1], float(weight))
