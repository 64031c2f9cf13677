"""What to simulate. The same settings serve Python, YAML and the command line."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_NODES = 5000
MOST_CELLS = 10**8
GROUP = "group"  # the column that labels groups of rows
TIME = "time"  # and that which counts the steps of a series
REGIME, CONTROL = "regime", "control"


class Simulation(BaseModel):
    """A family of random tables: X = f(parents of X) + U_X, with errors U dependent along undirected edges."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False
    )

    rows: int = Field(1000, ge=10)
    """Number of rows."""
    nodes: int = Field(10, ge=2, le=MOST_NODES)
    """Number of columns."""
    space: Literal["dag", "cg", "aadmg"] = "dag"
    """The kind of graph."""
    topology: Literal["erdos-renyi", "scale-free"] = "erdos-renyi"
    """Arrows fall on random pairs, or favour causes that already have many."""
    arrows: float = Field(1.0, ge=0, le=50)
    """Arrows per node, as far as the graph has room; 0 gives independent columns in a dag."""
    links: float = Field(0.3, ge=0, le=50)
    """Undirected edges per node in a cg or an aadmg, as far as the graph has room."""
    component_size: int = Field(4, ge=2)
    """The most nodes that undirected edges may connect in a cg."""
    large_component: int = Field(0, ge=0)
    """The nodes in one further component of a cg, which is connected whatever links and component_size say."""
    link_strength: float = Field(1.0, gt=0, le=1000)
    """Above 1, the errors at an undirected edge are more strongly dependent."""
    bows: float = Field(0.5, ge=0, le=1)
    """The share of an aadmg's undirected edges that lie beside an arrow."""
    mechanism: Literal["linear", "additive", "gp", "neural", "mixed"] = "additive"
    """How a node depends on its parents; mixed draws one of the others for each node."""
    noise: Literal[
        "gaussian", "uniform", "skewed", "heavy-tailed", "heteroscedastic", "mixed", "counts", "spiked", "cauchy"
    ] = "gaussian"
    """The errors' distribution; mixed draws gaussian, uniform, skewed or heavy-tailed for each node."""
    linear_gaussian: float = Field(0.0, ge=0, le=1)
    """The share of nodes that are linear with Gaussian errors, whatever the mechanism and noise."""
    categorical: float = Field(0.0, ge=0, le=1)
    """The share of columns that hold two to four unordered labels."""
    hidden: int = Field(0, ge=0)
    """Causes that are left out of the table. The truth joins the columns of each by undirected edges."""
    hidden_reach: int = Field(2, ge=2)
    """The columns that each hidden cause acts on."""
    hidden_kind: Literal["gaussian", "skewed", "curved", "populations"] = "gaussian"
    """A hidden cause is a number, one that each column follows by a curve of its own, or one of three populations."""
    feedback: int = Field(0, ge=0)
    """Further arrows, each from a node back to one of its ancestors."""
    group_size: int = Field(1, ge=1)
    """Rows in a group, which share a random effect on each node. Above 1, the column "group" labels them."""
    traits: float = Field(0.0, ge=0, le=1)
    """The share of columns that are fixed for a group."""
    regimes: int = Field(0, ge=0)
    """Experiments, each on a column of its own. They and a control share the rows; the column "regime" labels them."""
    intervention: Literal["set", "shift"] = "set"
    """An experiment draws its column afresh, away from its usual values, or only adds to it."""
    known_targets: bool = True
    """Whether an experiment is labelled by its column's name, or by a number."""
    lags: int = Field(0, ge=0, le=50)
    """Above 0, a series: each column follows its own past, and each arrow has a lag from 0 to this."""
    walks: float = Field(0.0, ge=0, le=1)
    """The chance that a column of a series never forgets, as in a random walk."""
    drivers: int = Field(0, ge=0, le=50)
    """Hidden series with a long memory, each of which acts on every column of a series. The truth leaves them out."""
    trend: float = Field(0.0, ge=0)
    """The size of each column's own trend in a series, beside errors of size 1."""
    season: float = Field(0.0, ge=0)
    """The size of each column's season, likewise."""
    period: float = Field(7.0, ge=2)
    """The steps in a season."""
    selection: float = Field(0.0, ge=0, le=0.99)
    """The share of cases that never become rows, because the sum of two columns is low."""
    distorted: float = Field(0.0, ge=0, le=1)
    """The share of numeric columns that are seen through a rising curve, so that their noise does not add."""
    noisy: float = Field(0.0, ge=0, le=1)
    """The share of numeric columns that are measured with noise."""
    bounded: float = Field(0.0, ge=0, le=1)
    """The share of numeric columns with a floor, a ceiling or both."""
    rounded: float = Field(0.0, ge=0, le=1)
    """The share of numeric columns that are rounded to whole numbers."""
    ratings: float = Field(0.0, ge=0, le=1)
    """The share of numeric columns that are cut into three, five or seven ordered levels."""
    blanks: float = Field(0.0, ge=0, lt=1)
    """The share of all cells that are blank by chance."""
    blanks_where_high: float = Field(0.0, ge=0, lt=1)
    """The share of some columns' cells that are blank, where one other column is high."""
    blank_columns: int = Field(3, ge=1)
    """How many columns have those blanks, as far as the table has room."""

    @property
    def cases(self) -> int:
        """The rows to draw, before selection."""
        return round(self.rows / (1 - self.selection))

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.cases * self.nodes > MOST_CELLS:
            raise ValueError(f"rows, before selection, times nodes may be {MOST_CELLS:,} at most")
        if self.hidden_reach * self.hidden > self.nodes:
            raise ValueError(
                f"each hidden cause needs {self.hidden_reach} nodes of its own,"
                f" so hidden may be {self.nodes // self.hidden_reach} at most"
            )
        if self.large_component and (self.space != "cg" or self.large_component > self.nodes):
            raise ValueError("large_component needs the space cg, and at least as many nodes")
        if self.regimes > self.nodes or (self.regimes and self.traits):
            raise ValueError("regimes may be as many as the nodes at most, and do not go with traits")
        if self.traits and self.group_size == 1:
            raise ValueError("traits need a group_size above 1")
        if (self.walks or self.drivers or self.trend or self.season) and not self.lags:
            raise ValueError("walks, drivers, trend and season need lags above 0")
        unused = self.hidden, self.feedback, self.categorical, self.linear_gaussian, self.selection, self.group_size - 1
        if self.lags and (any(unused) or self.regimes or self.noise == "heteroscedastic"):
            raise ValueError(
                "a series takes no hidden, feedback, categorical, linear_gaussian, selection, group_size, regimes"
                " or heteroscedastic noise"
            )
        return self
