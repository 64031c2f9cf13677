"""Reads an experiment file, and checks all of it before any work."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from cgsearch.errors import UserError, unknown
from cgsearch.registry.modules import seeking_in
from cgsearch.studies.cases import Case
from cgsearch.studies.digests import digest
from cgsearch.studies.metrics import METRICS
from cgsearch.studies.spec.faults import Entry, Fault, at, validate
from cgsearch.studies.spec.methods import Method, MethodEntry, method_entry
from cgsearch.studies.spec.seeds import Seeds
from cgsearch.studies.spec.sources import source_of
from cgsearch.studies.spec.sweeps import Variant, check_count, expand
from cgsearch.support.files import FilePath
from cgsearch.support.yaml import load_yaml
from cgsearch.tables.options import Names


class Outline(Entry):
    """A cgsearch experiment: each method is run on each table, once for each seed."""

    format: Literal[1] = 1
    """The version of this file format."""
    title: str | None = None
    """The heading of the summary page."""
    data: list[dict[str, Any]] = Field(min_length=1)
    """Simulations, files and named data sets."""
    methods: list[dict[str, Any]] = Field([{}], min_length=1)
    """Settings of cgsearch, and outside commands."""
    seeds: Seeds = Field([0])
    """A list of seeds, a count of them from 0, or {first, count}."""
    metrics: Names = Field(["shd", "adjacency_f1", "seconds"], min_length=1)
    """What the summary shows. results.csv holds every metric."""
    timeout: float = Field(3600, gt=0, allow_inf_nan=False)
    """Seconds after which a run is ended."""
    cores: int = Field(1, ge=1)
    """The cores that each run may use."""
    workers: int | None = Field(None, ge=1)
    """How many runs go at once. By default, as many as there are cores for."""
    ray: str | None = None
    """Spread the runs over Ray: "local", or the address of a cluster."""


class Level(NamedTuple):
    """One variant of an entry under data or methods."""

    name: str
    label: str
    """The name, with the values swept."""
    settings: dict[str, Any]
    """As written in the file."""
    choices: tuple[str, ...] = ()
    """The values swept, as "key=value"."""


@dataclass(frozen=True)
class Run:
    data: Level
    case: Case
    variant: Level
    method: Method
    seed: int
    cores: int

    @cached_property
    def identity(self) -> str:
        """A digest of all that decides the outcome. Names do not."""
        return digest(self.case.identity, self.method.identity, self.seed, self.cores)


@dataclass(frozen=True)
class Experiment:
    title: str
    outline: Outline
    runs: list[Run]
    """Method by method, so that a method's process serves many runs in a row."""


class _Data(NamedTuple):
    level: Level
    cases: list[Case]
    seeds: list[int]


def load_experiment(path: FilePath, methods: Collection[str] = ()) -> Experiment:
    """Raises `UserError`, with the line and the key of the first mistake.

    If only some `methods` are to be run, the programs of the others need not be installed.
    """
    document = load_yaml(path)
    folder = Path(path).expanduser().absolute().parent
    try:
        with at(), seeking_in(folder):
            outline = validate(Outline, document.data)
            for index, metric in enumerate(outline.metrics):
                if metric not in METRICS:
                    raise Fault(str(unknown("metric", metric, METRICS)), "metrics", index)
            runs = _runs(outline, folder, methods)
    except Fault as fault:
        keys = ".".join(key for key in fault.location if isinstance(key, str) and key.isidentifier())
        raise UserError(f"{document.where(fault.location)}{f' ({keys})' if keys else ''}: {fault}") from None
    return Experiment(outline.title or Path(path).stem, outline, runs)


def _runs(outline: Outline, folder: Path, to_run: Collection[str]) -> list[Run]:
    tables, runs = list(_data(outline, folder)), list[Run]()
    names, labels = {table.level.name for table in tables}, Counter[tuple[str, str]]()
    for index, written in enumerate(outline.methods):
        with at("methods", index):
            for variant in expand(written):
                entry = method_entry(variant.value)
                if entry.is_absent(folder):
                    continue
                level = _level(entry.name or entry.title(), variant)
                if not to_run or level.name in to_run:
                    entry.check_installed(folder)
                method, chosen = entry.method(folder), _chosen(entry, names)
                for data, cases, seeds in (table for table in tables if table.level.name in chosen):
                    labels[level.label, data.label] += 1
                    if labels[level.label, data.label] > 1:
                        raise UserError(f"Two methods on {data.label!r} are called {level.label!r}. Name them apart.")
                    check_count(len(runs) + len(cases) * len(seeds))
                    runs += [Run(data, case, level, method, seed, outline.cores) for case in cases for seed in seeds]
    if not runs:
        raise Fault("Every method is optional, and none is installed.", "methods")
    return runs


def _data(outline: Outline, folder: Path) -> Iterator[_Data]:
    labels = set[str]()
    for index, written in enumerate(outline.data):
        with at("data", index):
            for variant in expand(written):
                source = source_of(variant.value)
                level = _level(source.name or source.title(), variant)
                if level.label in labels:
                    raise UserError(f"Two entries of data are called {level.label!r}. Name them apart.")
                labels.add(level.label)
                yield _Data(level, source.cases(folder), list(dict.fromkeys(source.seeds or outline.seeds)))


def _level(name: str, variant: Variant) -> Level:
    settings = {key: value for key, value in variant.value.items() if key not in {"name", "seeds", "only", "skip"}}
    return Level(name, variant.label(name), settings, variant.choices)


def _chosen(entry: MethodEntry, names: set[str]) -> set[str]:
    """The names of the data that a method runs on."""
    for key, listed in (("only", entry.only), ("skip", entry.skip)):
        for index, name in enumerate(listed or ()):
            if name not in names:
                raise Fault(str(unknown("data", name, names)), key, index)
    if chosen := set(names if entry.only is None else entry.only).difference(entry.skip or ()):
        return chosen
    raise UserError("This method has no data left to run on.")
