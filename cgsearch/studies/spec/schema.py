"""A JSON Schema of experiment files, for completion and checks in an editor."""

from typing import Any

from pydantic.json_schema import models_json_schema

from cgsearch.studies.metrics import METRICS
from cgsearch.studies.spec.experiment import Outline
from cgsearch.studies.spec.faults import Entry
from cgsearch.studies.spec.methods import METHODS, Search
from cgsearch.studies.spec.options import NOT_FOR_A_METHOD
from cgsearch.studies.spec.sources import SOURCES
from cgsearch.studies.spec.sweeps import NOT_SWEPT


def schema() -> dict[str, Any]:
    """A part's name and settings are left open, since any plugin may add to them."""
    entries: dict[str, list[type[Entry]]] = {"data": [*SOURCES.values()], "methods": [Search, *METHODS.values()]}
    models: list[type[Entry]] = [Outline, *entries["data"], *entries["methods"]]
    definitions = models_json_schema([(model, "validation") for model in models])[1]["$defs"]
    outline = definitions.pop("Outline")
    for key in NOT_FOR_A_METHOD:
        del definitions["Search"]["properties"][key]
    for definition in definitions.values():
        definition["properties"] = {key: _swept(key, value) for key, value in definition["properties"].items()}
    for key, kinds in entries.items():
        outline["properties"][key]["items"] = {"anyOf": [{"$ref": f"#/$defs/{kind.__name__}"} for kind in kinds]}
    outline["properties"]["metrics"]["items"] = {"enum": list(METRICS)}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **outline, "$defs": definitions}


def _swept(key: str, setting: dict[str, Any]) -> dict[str, Any]:
    """A setting, or a list of such."""
    notes = {word: setting[word] for word in ("description", "default") if word in setting}
    rule = {word: value for word, value in setting.items() if word not in {*notes, "title"}}
    if key in {"only", "skip", "depends", "columns", "exclude", "groups", "missing"}:  # one name needs no brackets
        rule = {"anyOf": [rule, {"type": "string"}]}
    if key == "tiers":
        rule = {"type": "array", "items": {"type": ["array", "string"]}}
    return notes | (rule if key in NOT_SWEPT or not rule else {"anyOf": [rule, {"type": "array", "items": rule}]})
