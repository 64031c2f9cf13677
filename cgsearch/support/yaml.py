"""The one YAML loader: plain data only, within limits, with the line of each value for error messages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from cgsearch.errors import UserError
from cgsearch.support.files import FilePath, decode, read_bytes

MOST_BYTES = 4 * 2**20
MOST_DEPTH = 30
MOST_VALUES = 500_000  # counting all that an alias repeats

Parser: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Document:
    """What a YAML file says, and where it says it."""

    data: Any
    source: str
    root: yaml.Node | None = None

    def where(self, location: Iterable[str | int] = ()) -> str:
        """As "FILE, line N": the place of the value at these keys and indices, such as pydantic's `loc`."""
        if (node := self.root) is None:
            return self.source
        line = node.start_mark.line
        for step in location:
            if isinstance(node, yaml.MappingNode):
                key, node = next((pair for pair in node.value if pair[0].value == str(step)), (None, node))
                line = key.start_mark.line if key else line
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return f"{self.source}, line {line + 1}"


def load_yaml(path: FilePath) -> Document:
    """Read a YAML file. An empty one holds None."""
    return parse_yaml(decode(read_bytes(path, MOST_BYTES), path), str(path))


def parse_yaml(text: str, source: str, as_text: bool = False) -> Document:
    """Parse YAML. With `as_text`, every scalar stays as it was typed, so that `007` or `null` can be a name."""
    try:
        _check_size(text)
        loader = (_TextLoader if as_text else _Loader)(text)
        root = loader.get_single_node()
        return Document(root and loader.construct_document(root), source, root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        hint = " Indent with spaces, not tabs." if re.match(r" *\t", [*text.splitlines(), ""][line:][0]) else ""
        raise UserError(f"{source}, line {line + 1}: {error.problem}{context}.{hint}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # a wrong tag raises the last three
        raise UserError(f"{source} is not valid YAML: {str(error).splitlines()[0]}.") from None


def _check_size(text: str) -> None:
    """Walk the events, which builds nothing, and stop where nesting or aliases pass the limits."""
    count, opened = 0, list[tuple[str | None, int]]()
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, Parser):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            sizes[event.anchor] = MOST_VALUES  # until it closes: a value that holds itself has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else isinstance(event, yaml.NodeEvent)
        if len(opened) > MOST_DEPTH:
            raise _problem(f"nested deeper than the limit of {MOST_DEPTH} levels", event)
        if count > MOST_VALUES:
            raise _problem(f"more than the limit of {MOST_VALUES:,} values, with aliases written out", event)


def _problem(text: str, place: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=text, problem_mark=place.start_mark)


class _TextLoader(Parser):
    """Refuses a repeated key, where PyYAML would keep the last in silence."""

    yaml_implicit_resolvers = {"<": Parser.yaml_implicit_resolvers["<"]}  # noqa: RUF012

    def flatten_mapping(self, node: Any) -> None:
        if not hasattr(node, "checked"):  # merging may repeat keys, and a node can be merged more than once
            node.checked, lines = True, dict[str, int]()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in lines:
                    raise _problem(f"the key {key.value!r} is already on line {lines[key.value]}", key)
                lines[key.value] = key.start_mark.line + 1
        super().flatten_mapping(node)


class _Loader(_TextLoader):
    """Scalars as in YAML 1.2: `1e-3` is a number, while `no`, `on`, `010` and `2024-01-31` are text."""


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]*)",
    "float": r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+|\.inf)",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)
