"""Work out a project's test, lint and type commands from its files. None of them is run."""
