"""A part from a module that is no plugin, named as `my_module:Cubic`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from cgsearch.errors import UserError
from cgsearch.registry.catalogue import Offer, catalogue
from cgsearch.support.part import Part

_FOLDERS = ContextVar[tuple[Path, ...]]("folders", default=())


def from_module(kind: str, reference: str) -> type[Part]:
    """Import the module, which runs it. Nothing in it is called unless it is a part of this kind."""
    module, _, member = reference.partition(":")
    if module.endswith(".py") or not all(word.isidentifier() for word in [*module.split("."), member]):
        raise UserError(f"Write a {kind} from a module as my_module:MyClass, with no folder or .py, not {reference!r}.")
    _put_in_reach(module.partition(".")[0])
    part = Offer(kind, member, reference, module, "").subclass()
    # A name may be missing or inherited. Results and experiments need one that leads back to this very class.
    installed = catalogue().offers[kind].get(getattr(part, "name", ""))
    if not (installed and installed.load() is part):
        part.name = f"{part.__module__}:{part.__qualname__}"
    return part


@contextmanager
def seeking_in(folder: Path) -> Iterator[None]:
    """Inside, a module is also sought in this folder, before the working one."""
    token = _FOLDERS.set((folder,))
    try:
        yield
    finally:
        _FOLDERS.reset(token)


def _put_in_reach(package: str) -> None:
    """The user's folders come last, so that their files never stand in for installed modules."""
    invalidate_caches()
    if package not in sys.modules and not find_spec(package):
        folders = [*_FOLDERS.get(), Path.cwd()]
        if not any((folder / package).is_dir() or (folder / f"{package}.py").is_file() for folder in folders):
            beside = "".join(f"in {folder}, " for folder in folders[:-1] if folder != Path.cwd())
            raise UserError(
                f"There is no {package}.py {beside}in the working folder, {Path.cwd()}, or on Python's path."
            )
        sys.path += map(str, folders)
