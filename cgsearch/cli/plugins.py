"""`cgsearch plugins`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, get_args, get_origin

import click

from cgsearch.errors import UserError, unknown

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from cgsearch.registry.catalogue import Offer

Fields = dict[str, "FieldInfo"]


@click.command("plugins")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the installed parts with their settings, or only the part called NAME."""
    from cgsearch.registry.catalogue import KINDS, catalogue
    from cgsearch.registry.presets import PRESETS

    offers = catalogue().offers
    names = [*PRESETS, *(known for kind in KINDS for known in offers[kind])]
    if name and name not in names:
        raise unknown("part", name, names)
    page = click.HelpFormatter(max_width=120)
    for kind, (plural, _) in KINDS.items():
        if chosen := [offer for offer in offers[kind].values() if name in (None, offer.name)]:
            with page.section(plural.title()):
                shared = KINDS[kind].base().model_fields
                for offer in chosen:
                    _describe(offer, shared, page)
                if shared:
                    page.write_text(f"Every {kind} also has these settings:")
                    _list_settings(shared, page)
    if presets := [preset for preset in PRESETS if name in (None, preset)]:
        with page.section("Presets"):
            for preset in presets:
                page.write_text(preset)
                with page.indentation():
                    page.write_dl([(kind, json.dumps(spec)) for kind, spec in PRESETS[preset].items()])
    click.echo(page.getvalue(), nl=False)


def _describe(offer: "Offer", shared: Fields, page: click.HelpFormatter) -> None:
    try:
        part = offer.load()
    except UserError as error:
        click.echo(error, err=True)
        return
    summary = (part.__doc__ or "").strip().split("\n\n")[0]
    page.write_text(f"{offer.name} ({offer.package} {offer.version})")
    with page.indentation():
        page.write_text(" ".join(summary.split()))
        fields = part.model_fields.items()
        own = {key: field for key, field in fields if key not in shared or field.default != shared[key].default}
        _list_settings(own, page)


def _list_settings(fields: Fields, page: click.HelpFormatter) -> None:
    if fields:
        with page.indentation():
            page.write_dl([_setting(name, field) for name, field in fields.items()])


def _setting(name: str, field: "FieldInfo") -> tuple[str, str]:
    default = field.get_default(call_default_factory=True, validated_data={})
    shown = "(required)" if field.is_required() else json.dumps(default, default=repr).strip('"')
    choices = ", ".join(map(str, _choices(field.annotation)))
    return f"{name}={shown}", " ".join([*(field.description or "").split(), *([f"[{choices}]"] if choices else [])])


def _choices(annotation: object) -> Iterator[object]:
    """The literal values that a type allows."""
    for argument in get_args(annotation):
        yield from [argument] if get_origin(annotation) is Literal else _choices(argument)
