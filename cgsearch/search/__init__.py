"""The engine that scores graphs, and the strategies that propose them."""
