"""From a file, DataFrame or array to a sheet of named cells."""
