"""Which code a machine has. This module travels by value, so that it runs where cgsearch is missing."""

from collections.abc import Iterable
from hashlib import sha256
from importlib import import_module
from pathlib import Path

Code = dict[str, tuple[str | None, str | None] | str]
"""For each module, its package's version and a digest of its source; or else why it does not import."""


def survey(modules: Iterable[str]) -> Code:
    from importlib.metadata import entry_points

    plugins = {_package(point.module): point.dist for point in entry_points(group="cgsearch")}
    found: Code = {}
    for name in modules:
        try:
            file = getattr(import_module(name), "__file__", None) or ""
        except Exception as error:
            found[name] = repr(error)
            continue
        plugin = plugins.get(_package(name))
        version = plugin.version if plugin else getattr(import_module(_package(name)), "__version__", None)
        source = (
            Path(file).read_bytes().replace(b"\r\n", b"\n") if file.endswith(".py") and Path(file).exists() else b""
        )
        found[name] = version and str(version), sha256(source).hexdigest() if source else None
    return found


def differences(ours: Code, theirs: Code) -> list[str]:
    """What keeps another machine from computing what this one would: the first fault of each package."""
    faults: dict[str, str] = {}
    for name, mine in ours.items():
        other, package = theirs[name], _package(name)
        if isinstance(other, str):
            faults.setdefault(package, f"cannot import {name} ({other})")
        elif mine[0] and other[0] and mine[0] != other[0]:  # code that Ray ships as a folder has no version
            faults.setdefault(package, f"has {package} {other[0]} in place of {mine[0]}")
        elif mine[1] and other[1] and mine[1] != other[1]:
            faults.setdefault(package, f"has another version of the module {name}")
    return list(faults.values())


def _package(module: str) -> str:
    return module.partition(".")[0]
