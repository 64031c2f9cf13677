"""The entries under `methods` in an experiment file, checked and made ready to run."""

import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from cgsearch.errors import UserError
from cgsearch.execution.fingerprint import edition
from cgsearch.graphs.named import Graph
from cgsearch.pairs.settings import PairSettings
from cgsearch.settings import Settings
from cgsearch.studies.digests import digest, file_digest
from cgsearch.studies.spec.faults import Entry, at, check_keys, validate
from cgsearch.studies.spec.inputs import existing, locate, with_targets
from cgsearch.studies.spec.options import checked_settings, refuse_run_options
from cgsearch.support.part import Part
from cgsearch.tables.options import Names

LIBRARIES = ("cgsearch", "numpy", "scipy", "pandas", "scikit-learn")


@dataclass(frozen=True)
class Method:
    call: Literal["learn", "evaluate", "orient", "command"]
    options: dict[str, Any]
    """What the call is given."""
    folder: Path
    """That of the experiment file."""
    resolved: dict[str, Any]
    """Every setting, with the defaults spelled out."""
    identity: str
    """A digest of the settings and of the code behind them."""
    parts: tuple[Part, ...] = field(default=(), repr=False)


class MethodEntry(Entry):
    name: str | None = None
    """What the tables and plots call this method."""
    only: Names | None = None
    """Run on the data of these names alone."""
    skip: Names | None = None
    """Do not run on the data of these names."""

    def title(self) -> str:
        """The name to use if none is given."""
        return "cgsearch"

    def is_absent(self, folder: Path) -> bool:
        return False

    def check_installed(self, folder: Path) -> None:
        """Raise `UserError` unless the method can be run on this machine."""

    def method(self, folder: Path) -> Method:
        raise NotImplementedError


class Search(MethodEntry, Settings):
    """The options of `cgsearch.learn`."""

    graph: str | None = None
    """Score this one graph, such as "a -> b; b -- c", in place of a search."""

    def title(self) -> str:
        return self.preset or "cgsearch"

    def method(self, folder: Path) -> Method:
        from cgsearch.graphs.knowledge import load_knowledge

        options = self.model_dump(exclude={*MethodEntry.model_fields, "graph"}, exclude_unset=True)
        refuse_run_options(options)
        with at("targets"):
            options = with_targets(options, folder)
        settings = checked_settings(options)
        resolved, knowledge = settings.record(), None
        with at("knowledge"):
            if isinstance(self.knowledge, str):
                knowledge = file_digest(file := existing(locate(self.knowledge, folder)))
                options["knowledge"] = str(file)
            load_knowledge(options.get("knowledge"))
        if self.graph is not None:
            with at("graph"):
                options["graph"] = resolved["graph"] = str(Graph.parse(self.graph))
        parts = tuple(settings.parts())
        identity = digest(resolved, knowledge, _code(*parts))
        return Method("learn" if self.graph is None else "evaluate", options, folder, resolved, identity, parts)


class Orient(MethodEntry):
    orient: Annotated[dict[str, Any], BeforeValidator(lambda given: given or {})]
    """The options of `cgsearch.orient`, for tables of two columns."""

    def title(self) -> str:
        return "orient"

    def method(self, folder: Path) -> Method:
        with at("orient"):
            refuse_run_options(self.orient)
            validate(PairSettings, self.orient)
            shared = {key: value for key, value in self.orient.items() if key in Settings.model_fields}
            settings = checked_settings(shared)
        _, _, score, regressor = settings.parts()
        resolved = {"orient": self.orient, "score": score.spec(), "regressor": regressor.spec()}
        identity = digest(resolved, _code(score, regressor))
        return Method("orient", self.orient, folder, resolved, identity, (score, regressor))


class Command(MethodEntry):
    command: list[str] = Field(min_length=1)
    """A program and its arguments. It is given a CSV file in place of {data}, or else on each line of its input."""
    version: str | None = None
    """Any text. A change makes the method run again."""
    depends: Names | None = None
    """Files, besides those in the command, whose change makes the method run again."""
    optional: bool = False
    """Leave this method out where its program is not installed."""

    def is_absent(self, folder: Path) -> bool:
        return self.optional and not shutil.which(self._program(folder))

    def check_installed(self, folder: Path) -> None:
        with at("command"):
            if _is_path(program := self.command[0]):
                program = str(existing(locate(program, folder)))
            if not shutil.which(program):
                raise UserError(f"{program} is not a program that can be run here.")

    def title(self) -> str:
        return " ".join(Path(argument).name for argument in self.command if "{" not in argument)

    def method(self, folder: Path) -> Method:
        with at("depends"):
            files = [existing(locate(file, folder)) for file in self.depends or ()]
        files += [folder / argument for argument in self.command if _is_file(folder / argument)]
        resolved = {"command": self.command, "version": self.version}
        identity = digest(resolved, [file_digest(file) for file in files])
        return Method("command", {"arguments": [self._program(folder), *self.command[1:]]}, folder, resolved, identity)

    def _program(self, folder: Path) -> str:
        program = self.command[0]
        with suppress(UserError):  # a variable that is not set, which `check_installed` reports
            return str(locate(program, folder)) if _is_path(program) else program
        return program


METHODS: dict[str, type[MethodEntry]] = {"command": Command, "orient": Orient}


def method_entry(entry: dict[str, Any]) -> MethodEntry:
    check_keys(entry, Search, *METHODS.values())
    return validate(next((METHODS[key] for key in METHODS if key in entry), Search), entry)


@cache
def versions() -> dict[str, str]:
    return {"python": sys.version.split()[0], **{library: version(library) for library in LIBRARIES}}


def _is_path(program: str) -> bool:
    return Path(program).name != program or "$" in program


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a long argument is no file name
        return False


def _code(*parts: Part) -> list[Any]:
    """The versions and source of all that can change a result: cgsearch, and the packages of these parts."""
    packages = {"cgsearch", *(type(part).__module__.partition(".")[0] for part in parts)}
    return [versions(), *map(edition, sorted(packages))]
