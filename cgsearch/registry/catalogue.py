"""Finds the installed plugins and the parts that they offer. One that is broken is reported and left out."""

import logging
from collections.abc import Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

import pluggy

from cgsearch.errors import UserError
from cgsearch.registry import hooks

if TYPE_CHECKING:
    from cgsearch.support.part import Part

log = logging.getLogger(__name__)


class Kind(NamedTuple):
    plural: str
    base_path: str

    def base(self) -> type["Part"]:
        return resolve_name(self.base_path)


KINDS = {
    "space": Kind("spaces", "cgsearch.graphs.spaces.base:Space"),
    "strategy": Kind("strategies", "cgsearch.search.strategies.base:Strategy"),
    "score": Kind("scores", "cgsearch.scores.base:Score"),
    "regressor": Kind("regressors", "cgsearch.models.regressors.base:Regressor"),
}


class Offer(NamedTuple):
    """A part, and the installed package that it comes from."""

    kind: str
    name: str
    target: type | str
    package: str
    version: str

    def load(self) -> type["Part"]:
        found = self.subclass()
        if getattr(found, "name", None) != self.name:
            raise UserError(f"{self._which} must set `name = {self.name!r}` in its class.")
        return found

    def subclass(self) -> type["Part"]:
        try:
            found = resolve_name(self.target) if isinstance(self.target, str) else self.target
        except (Exception, SystemExit) as error:
            raise UserError(f"{self._which} failed to load: {type(error).__name__}: {error}") from error
        if not (isinstance(found, type) and issubclass(found, KINDS[self.kind].base())):
            raise UserError(f"{self._which} must be a subclass of cgsearch.{self.kind.title()}.")
        return found

    @property
    def _which(self) -> str:
        return f"The {self.kind} {self.name!r} from {self.package}"


class Catalogue(NamedTuple):
    offers: dict[str, dict[str, Offer]]
    """By kind, then by name."""
    failures: list[str]


@cache
def catalogue() -> Catalogue:
    """All that is installed. The built-ins load first and the rest by name; the first to offer a name keeps it."""
    offers: dict[str, dict[str, Offer]] = {kind: {} for kind in KINDS}
    failures = []
    for entry in sorted(entry_points(group=hooks.PROJECT), key=_load_order):
        try:
            found = list(_offers(entry))
        except (Exception, SystemExit) as error:
            failures.append(f"The plugin {_package(entry)[0]} failed to load: {type(error).__name__}: {error}")
            continue
        for offer in found:
            holder = offers[offer.kind].setdefault(offer.name, offer)
            if holder is not offer:
                failures.append(
                    f"The {offer.kind} {offer.name!r} from {offer.package} is left out: {holder.package} has that name."
                )
    for failure in failures:
        log.warning(failure)
    return Catalogue(offers, failures)


def _offers(entry: EntryPoint) -> Iterator[Offer]:
    # A manager for each plugin keeps one's faults from the others, and lets two entry points share a name.
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    plugin = entry.load()
    manager.register(plugin, entry.name)
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise TypeError(f"{entry.value} has no function marked @cgsearch.hookimpl")
    for kind, (plural, _) in KINDS.items():
        hook = getattr(manager.hook, f"cgsearch_{plural}")
        for parts in hook() or [None] * len(hook.get_hookimpls()):  # pluggy drops an answer of None
            if not (isinstance(parts, dict) and all(isinstance(name, str) for name in parts)):
                raise TypeError(f"cgsearch_{plural} must return a dict from names to classes")
            yield from (Offer(kind, name, target, *_package(entry)) for name, target in parts.items())


def _package(entry: EntryPoint) -> tuple[str, str]:
    return (entry.dist.name, entry.dist.version) if entry.dist else (entry.name, "")


def _load_order(entry: EntryPoint) -> tuple[bool, str, str]:
    package, _ = _package(entry)
    return package != hooks.PROJECT, package, entry.name
