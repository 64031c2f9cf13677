"""A result as text, files, pictures and a report. Each is made from a `Record` alone."""
