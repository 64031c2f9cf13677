"""Whether rows come in groups, and which columns describe a whole group."""
