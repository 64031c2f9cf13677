"""From a sheet's cells to typed columns, and which of those can be nodes."""
