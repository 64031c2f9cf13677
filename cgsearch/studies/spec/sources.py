"""The entries under `data` in an experiment file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BeforeValidator, Field

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.named import Graph
from cgsearch.models.simulation import Simulation
from cgsearch.studies import datasets
from cgsearch.studies.cases import Case, EffectCase, FixedCase, PairCase, Sample, SimulatedCase
from cgsearch.studies.digests import digest, file_digest
from cgsearch.studies.effects import Asked, Kind, check_has_truth
from cgsearch.studies.spec.faults import Entry, Fault, at, check_keys, validate
from cgsearch.studies.spec.inputs import locate, matching_files, read_pair, read_truth, with_targets
from cgsearch.studies.spec.seeds import Seeds
from cgsearch.support.lists import read_list
from cgsearch.tables import prepare
from cgsearch.tables.limits import FEWEST_ROWS
from cgsearch.tables.options import Names, TableOptions


class Source(Entry):
    name: str | None = None
    """What the tables and plots call these data."""
    seeds: Seeds | None = None
    """In place of the experiment's seeds."""

    def title(self) -> str:
        """The name to use if none is given."""
        raise NotImplementedError

    def cases(self, folder: Path) -> list[Case]:
        """Raises `UserError` for anything that could not be read."""
        raise NotImplementedError


class Simulate(Source):
    simulate: Annotated[Any, BeforeValidator(lambda given: given or {}, json_schema_input_type=Simulation)]
    """A new random graph and table for each seed."""
    effect: Kind | None = None
    """Ask for the effect of a random column of this kind on one of its descendants."""

    def title(self) -> str:
        return "simulation"

    def cases(self, folder: Path) -> list[Case]:
        with at("simulate"):
            settings = validate(Simulation, self.simulate)
            if self.effect:
                check_has_truth(settings)
            return [EffectCase.of(SimulatedCase.of(settings), self.effect)]


class TableSource(Source, TableOptions):
    tiers: list[Names] | None = Field(None, min_length=2)
    """Columns in a known order, to judge arrows by; the methods are not told. "*" stands for all that are not named."""
    max_rows: int | None = Field(None, ge=FEWEST_ROWS)
    """Of a longer table, use this many random rows."""

    def _case(
        self, folder: Path, data: pd.DataFrame | Path, truth: Graph | None, partial: bool, name: str = ""
    ) -> Case:
        with at("targets"):
            options = with_targets(self.table_options(), folder)
        with at(*list(options)[:1]):
            nodes = prepare(data, **options).nodes
        if truth is not None:
            with at("truth"):
                truth = self._narrow(truth, data, nodes)
        with at("tiers"):
            tiers = self._places(data, nodes)
        content = file_digest(data) if isinstance(data, Path) else data.to_csv()
        extras = filter(None, (tiers, self.max_rows))
        identity = digest(content, options, truth and (truth.directed, truth.undirected), partial, *extras)
        return FixedCase(Sample(data, truth, partial, options, tiers), self.max_rows, identity=identity, name=name)

    def _places(self, data: pd.DataFrame | Path, nodes: tuple[str, ...]) -> dict[str, int]:
        """The tier of each column in use that has one."""
        places = dict[str, int]()
        for place, names in enumerate(self.tiers or ()):
            for name in names:
                if places.setdefault(name, place) != place:
                    raise UserError(f"{name!r} stands in two tiers.")
        rest = places.pop("*", None)
        self._check_names(places, data, nodes)
        return {node: tier for node in nodes if (tier := places.get(node, rest)) is not None}

    def _check_names(self, names: Iterable[str], data: pd.DataFrame | Path, nodes: tuple[str, ...]) -> None:
        """A name that is not in use must at least be in the table."""
        if unused := [name for name in names if name not in {*nodes, *(self.exclude or ())}]:
            if not self.columns:
                raise unknown("column", unused[0], nodes)
            prepare(data, **self.table_options() | {"columns": [*nodes, *unused], "exclude": None, "targets": None})

    def _narrow(self, truth: Graph, data: pd.DataFrame | Path, nodes: tuple[str, ...]) -> Graph:
        """The truth on the columns in use."""
        self._check_names(truth.nodes, data, nodes)
        used = set(nodes)
        return Graph(nodes, filter(used.issuperset, truth.directed), filter(used.issuperset, truth.undirected))


class File(TableSource):
    file: str
    """A table. With a * in its name, every table that matches."""
    truth: str | list[str] | None = None
    """Edges such as "a -> b; b -- c", or a .csv file with source, target and perhaps kind. A * follows the table's."""
    partial: bool = False
    """Whether the truth labels only the pairs that it joins."""
    effect: Asked | None = None
    """Ask for this effect."""

    def title(self) -> str:
        return Path(self.file).stem

    def cases(self, folder: Path) -> list[Case]:
        cases = []
        with at("file"):
            matches = matching_files(locate(self.file, folder))
        for file, wild in matches:
            with at("truth"):
                truth = None if self.truth is None else read_truth(self.truth, wild, folder)
            cases.append(EffectCase.of(self._case(folder, file, truth, self.partial, file.name), self.effect))
        return cases


class PairSource(Source):
    max_rows: int | None = Field(None, ge=1)
    """Leave out the pairs that have more rows."""

    def _pair_cases(self, pairs: Iterable[datasets.Pair]) -> list[Case]:
        cases: list[Case] = [
            PairCase(values, identity=digest(name, values.tobytes().hex()), name=name, weight=weight)
            for name, values, weight in pairs
            if len(values) <= (self.max_rows or len(values))
        ]
        if not cases:
            raise Fault("No pair is left to run.", "max_rows")
        return cases


class Pairs(PairSource):
    pairs: str
    """A folder of two-column tables, with an index.csv of file, cause (the name of a column) and weight."""

    def title(self) -> str:
        return Path(self.pairs).name

    def cases(self, folder: Path) -> list[Case]:
        with at("pairs"):
            home = locate(self.pairs, folder)
            index = read_list(home / "index.csv", "file", "cause", "weight")
            return self._pair_cases(read_pair(home / row.file, row.cause, row.weight) for row in index.itertuples())


class Dataset(TableSource, PairSource):
    dataset: Literal["dwd", "tuebingen"]
    """A public data set, which is downloaded once if it is not in $CGSEARCH_DATA."""

    def title(self) -> str:
        return self.dataset

    def cases(self, folder: Path) -> list[Case]:
        if self.dataset == "dwd":
            return [self._case(folder, *datasets.dwd(), partial=True)]
        for key in *TableOptions.model_fields, "tiers":
            if key in self.model_fields_set:
                raise Fault(f"The data set {self.dataset!r} takes no {key!r}.", key)
        return self._pair_cases(datasets.tuebingen())


SOURCES: dict[str, type[Source]] = {"simulate": Simulate, "file": File, "dataset": Dataset, "pairs": Pairs}


def source_of(entry: dict[str, Any]) -> Source:
    kinds = [kind for kind in SOURCES if kind in entry]
    if len(kinds) == 1:
        return validate(SOURCES[kinds[0]], entry)
    check_keys(entry, *SOURCES.values())
    raise UserError(f"An entry of data needs exactly one of the keys {', '.join(SOURCES)}.")
