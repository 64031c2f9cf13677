"""Where terms are computed."""
