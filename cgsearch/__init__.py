"""Learn causal graphs from a table."""
