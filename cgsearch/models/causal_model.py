"""A fitted model as its users see it: by the columns' names, in the table's own units and labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError

from cgsearch.errors import UserError, unknown
from cgsearch.graphs.named import Graph
from cgsearch.graphs.structure import Structure
from cgsearch.models.completion import VERSIONS, seen_log_likelihood, typical_counterfactual
from cgsearch.models.equations import Equations, Setting
from cgsearch.models.forward import Dynamics
from cgsearch.models.variables import Variable
from cgsearch.support.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

MOST_CELLS = 10**9
MOST_STEPS = 100_000  # of a series, which is drawn one row at a time
BLOCK_ROWS = 20_000  # handled at once, since each parent expands into dozens of features


@dataclass(frozen=True, eq=False, repr=False)
class CausalModel:
    """A graph, a mechanism for each node, and the dependence of their noises."""

    variables: tuple[Variable, ...]
    """One for each node of the equations."""
    equations: Equations
    columns: tuple[str, ...]
    """The table's, in its own order."""
    constants: dict[str, float | str]
    control: dict[str, str] = field(default_factory=dict)
    """The regime column and its control, for which the model answers."""
    dynamics: Dynamics | None = None
    """For a series, whose rows are then consecutive steps."""

    @property
    def hidden(self) -> list[str]:
        """The names of the nodes that are hidden causes."""
        pairs = zip(self.variables, self.equations.mechanisms, strict=True)
        return [variable.name for variable, mechanism in pairs if mechanism and variable.name not in self.columns]

    @property
    def graph(self) -> Graph:
        links = [link for dependence in self.equations.dependences for link in dependence.links]
        structure = Structure.of(len(self.variables), self.equations.arrows, links)
        named = Graph.from_structure(structure, [variable.name for variable in self.variables])
        nodes = [*self.columns, *self.hidden]
        return Graph(nodes, [arrow for arrow in named.directed if arrow[0] in nodes], named.undirected)

    @property
    def arrows(self) -> list[tuple[str, str]]:
        """The graph's and, in a series, those at any lag."""
        columns = {each.name: each.column for each in self.dynamics.inputs} if self.dynamics else {}
        named = ((self.variables[a].name, self.variables[b].name) for a, b in self.equations.arrows)
        return [(cause, b) for a, b in named if (cause := columns.get(a, a)) and cause in self.columns]

    def sample(self, rows: int, do: Mapping[str, Any] | None = None, seed: int = 0) -> "pd.DataFrame":
        """New rows, with the columns in `do` set to these values."""
        most = MOST_STEPS if self.dynamics else MOST_CELLS // len(self.variables)
        if not isinstance(rows, Integral) or not 0 < rows <= most:
            raise UserError(f"The number of rows must be a whole number from 1 to {most:,}, not {rows!r}.")
        rng, setting = np.random.default_rng(seed), self.setting(do or {})
        if self.dynamics:
            return self.decode(self.dynamics.sample(self.equations, rows, rng, setting)[:, 0])
        counts = (min(BLOCK_ROWS, rows - start) for start in range(0, rows, BLOCK_ROWS))
        return self.decode(np.concatenate([self.equations.sample(count, rng, setting) for count in counts]))

    def counterfactual(self, rows: "pd.DataFrame", do: Mapping[str, Any]) -> "pd.DataFrame":
        """What these rows would have been, had the columns in `do` been set to these values.

        For a row with blanks, each cell is the median or the most probable category, given the cells that were seen.
        """
        setting, categorical = self.setting(do), [bool(variable.levels) for variable in self.variables]

        def within_rows(setting: Setting) -> Array:
            return _by_blocks(
                self.encode(rows),
                lambda block: self.equations.counterfactual(block, setting),
                lambda block: typical_counterfactual(self.equations, block, setting, categorical),
            )

        if self.dynamics:
            changed = self.dynamics.counterfactual(self.equations, self.dynamics.completed(within_rows({})), setting)
        else:
            changed = within_rows(setting)
        return self.decode(changed).set_axis(_frame(rows).index)

    def log_likelihood(self, rows: "pd.DataFrame") -> Array:
        """For each row, its log density. A category, or a value that the table often repeats, has a chance instead.

        Blanks are averaged over, which leaves the density of the cells that were seen.
        """
        if_blank = partial(seen_log_likelihood, self.equations)
        return _by_blocks(self.encode(rows), self.equations.log_likelihood, if_blank)

    def encode(self, rows: "pd.DataFrame") -> Array:
        frame = _frame(rows).rename(columns=str).assign(**self.control, **dict.fromkeys(self.hidden, np.nan))
        timed = {each.name for each in self.dynamics.inputs} if self.dynamics else set()
        if absent := [v.name for v in self.variables if v.name not in frame and v.name not in timed]:
            raise UserError(f"The rows lack the column {absent[0]!r}.")
        if not len(frame):
            raise UserError("There are no rows.")
        values = np.full((len(frame), len(self.variables)), np.nan)
        for node, (variable, mechanism) in enumerate(zip(self.variables, self.equations.mechanisms, strict=True)):
            if variable.name not in timed:  # any other input must be given
                values[:, node] = (variable.read if mechanism else variable.encode)(frame[variable.name])
        return self.dynamics.completed(values) if self.dynamics else values

    def decode(self, values: Array) -> "pd.DataFrame":
        columns = {variable.name: variable.decode(values[:, node]) for node, variable in enumerate(self.variables)}
        return _frame(columns | self.constants)[list(self.columns)]

    def setting(self, do: Mapping[str, Any]) -> Setting:
        nodes = {variable.name: node for node, variable in enumerate(self.variables) if variable.name in self.columns}
        for name in map(str, do):
            if name in self.control:
                raise UserError(f"The model answers for the control, so the regime {name!r} cannot be set.")
            if name in self.constants:
                raise UserError(f"The column {name!r} is constant in the table, so nothing is known of its effects.")
            if name not in nodes:
                raise unknown("column", name, nodes)
        return {(node := nodes[str(name)]): self.variables[node].encode([value])[0] for name, value in do.items()}

    def to_data(self) -> dict[str, Any] | None:
        """As plain JSON data; None if the regressor's fit has no such form."""
        try:
            return _adapter().dump_python(self, mode="json", warnings="error")
        except PydanticSerializationError:
            return None

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        try:
            model = _adapter().validate_python(data)
            model.equations.log_likelihood(model.equations.sample(2, np.random.default_rng(0), {}))
        except (ValueError, LookupError, ArithmeticError) as error:
            raise UserError(f"The stored model is damaged: {str(error).splitlines()[0]}.") from error
        return model

    def __repr__(self) -> str:
        return f"CausalModel({str(self.graph)!r})"


@cache
def _adapter() -> TypeAdapter[Any]:
    return TypeAdapter(CausalModel)


def _frame(rows: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)


def _by_blocks(values: Array, if_whole: Callable[[Array], Array], if_blank: Callable[[Array], Array]) -> Array:
    """One function's values at the whole rows and another's at the rows with blanks, in the order of the rows."""

    def in_blocks(function: Callable[[Array], Array], rows: Array, size: int) -> list[Array]:
        return [function(rows[start : start + size]) for start in range(0, len(rows), size)]

    blank = np.isnan(values).any(axis=1)
    parts = in_blocks(if_whole, values[~blank], BLOCK_ROWS) + in_blocks(if_blank, values[blank], BLOCK_ROWS // VERSIONS)
    return np.concatenate(parts)[blank.argsort(kind="stable").argsort()]
