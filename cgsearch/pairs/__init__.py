"""Cause and effect in two columns: the graphs x -> y and y -> x, scored against each other."""
