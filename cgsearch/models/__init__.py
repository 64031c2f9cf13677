"""How a column depends on its parents, and how errors depend on each other."""
