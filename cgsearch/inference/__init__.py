"""How far to trust a graph: evidence for its edges, a check of its model, and the bootstrap."""
