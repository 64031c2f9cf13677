"""Makes an experiment's runs, each in a process, and keeps them in a folder."""
