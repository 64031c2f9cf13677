"""Missing cells: how they are marked, what stands in for them, and what their places say."""
