"""What to simulate. The same settings serve Python, YAML and the command line."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_NODES = 5000
MOST_CELLS = 10**8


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
    """Causes of two columns each that are left out of the table. The truth joins the two by an undirected edge."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.rows * self.nodes > MOST_CELLS:
            raise ValueError(f"rows times nodes may be {MOST_CELLS:,} at most")
        if 2 * self.hidden > self.nodes:
            raise ValueError("each hidden cause needs two nodes of its own, so hidden may be half of nodes at most")
        return self
