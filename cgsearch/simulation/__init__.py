"""Random tables whose causal graph is known."""

from cgsearch.simulation.sampling import Simulated, simulate
from cgsearch.simulation.settings import Simulation

__all__ = ["Simulated", "Simulation", "simulate"]
