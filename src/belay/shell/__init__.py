"""Read a shell command into the simple commands that it would run."""
