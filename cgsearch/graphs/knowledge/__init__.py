"""What the user knows of the graph: tiers, required and forbidden edges, and a limit on parents."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from cgsearch.errors import UserError
from cgsearch.graphs.knowledge.mappings import read_mapping
from cgsearch.graphs.knowledge.statements import Knowledge
from cgsearch.graphs.knowledge.tetrad import is_tetrad, read_tetrad
from cgsearch.support.files import FilePath, decode, read_bytes
from cgsearch.support.yaml import MOST_BYTES, Document, parse_yaml

__all__ = ["Knowledge", "load_knowledge"]


def load_knowledge(spec: FilePath | Mapping[str, Any] | Knowledge | None) -> Knowledge:
    """Knowledge from a file, in YAML or Tetrad's format, or from a mapping with the keys of the YAML."""
    if spec is None or isinstance(spec, Knowledge):
        return spec or Knowledge()
    if isinstance(spec, Mapping):
        return read_mapping(Document(spec, "knowledge"))
    if not isinstance(spec, str | PathLike):
        raise UserError(f"Knowledge must be the path of a file or a mapping, not a {type(spec).__name__}.")
    text = decode(read_bytes(spec, MOST_BYTES), spec)
    if not text.strip():
        raise UserError(f"The knowledge file {spec} is empty.")
    if is_tetrad(text):
        return read_tetrad(text, str(spec))
    return read_mapping(parse_yaml(text, str(spec), as_text=True))
