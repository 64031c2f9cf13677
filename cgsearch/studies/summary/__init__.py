"""The tables and plots that sum up an experiment's results."""
