"""Experiments: data, methods and seeds in one YAML file, and a table of results."""
