"""Searches and whole jobs on Ray. No other part of cgsearch imports Ray."""
