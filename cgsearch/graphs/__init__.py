"""Graphs, the spaces that they come from, and what the user knows of them."""
