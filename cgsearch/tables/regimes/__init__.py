"""Rows that were taken under several conditions, as in an experiment."""
