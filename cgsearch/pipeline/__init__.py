"""The steps behind the public calls: from data and settings to a plan, and from a plan to a result."""
