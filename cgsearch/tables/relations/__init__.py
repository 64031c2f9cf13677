"""Columns that fix one another, exactly or to rounding."""
