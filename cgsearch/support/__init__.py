"""Plumbing that knows nothing of causes."""
