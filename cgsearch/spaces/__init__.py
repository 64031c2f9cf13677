"""Spaces of graphs."""
