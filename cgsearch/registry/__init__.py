"""Turns a name, or a mapping of name and settings, into a part."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from pydantic import ValidationError

from cgsearch.errors import UserError, unknown
from cgsearch.registry.catalogue import KINDS, catalogue
from cgsearch.registry.modules import from_module
from cgsearch.support.part import Part, explain

if TYPE_CHECKING:
    from cgsearch.graphs.spaces.base import Space
    from cgsearch.models.regressors.base import Regressor
    from cgsearch.scores.base import Score
    from cgsearch.search.strategies.base import Strategy


def part_class(kind: str, name: str) -> type[Part]:
    """The class that a plugin offers under this name, or that `module:Class` names."""
    offers, failures = catalogue()
    if name not in offers[kind] and ":" in name:
        return from_module(kind, name)
    if name not in offers[kind]:
        raise UserError("\n".join([str(unknown(kind, name, offers[kind])), *failures]))
    return offers[kind][name].load()


@overload
def resolve(kind: Literal["space"], spec: Any) -> "Space": ...
@overload
def resolve(kind: Literal["strategy"], spec: Any) -> "Strategy": ...
@overload
def resolve(kind: Literal["score"], spec: Any) -> "Score": ...
@overload
def resolve(kind: Literal["regressor"], spec: Any) -> "Regressor": ...
@overload
def resolve(kind: str, spec: Any) -> Part: ...
def resolve(kind: str, spec: Any) -> Part:
    """The part given by a name, by a mapping `{"name": ..., **settings}`, or as an object."""
    if isinstance(spec, KINDS[kind].base()):
        return spec
    if isinstance(spec, str):
        return _build(kind, spec, {})
    if isinstance(spec, Mapping) and isinstance(spec.get("name"), str):
        return _build(kind, spec["name"], {key: value for key, value in spec.items() if key != "name"})
    if isinstance(spec, type):
        raise UserError(f"The {kind} must be an object, not a class. Write {spec.__name__}().")
    if kind == "regressor" and hasattr(spec, "predict"):
        from cgsearch.models.regressors.scikit import ScikitLearn

        return ScikitLearn.wrap(spec)
    raise UserError(
        f"The {kind} must be a name, a mapping with a 'name' and settings, or a {kind.title()} object, not {spec!r}."
    )


def _build(kind: str, name: str, settings: dict[str, Any]) -> Part:
    chosen = part_class(kind, name)
    try:
        return chosen.model_validate(settings)
    except ValidationError as error:
        raise UserError(f"In the {kind} {name!r}: {explain(error, chosen)}") from None
