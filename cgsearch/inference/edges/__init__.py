"""How probable each edge is, what its direction rests on, and why it may be undecided."""
