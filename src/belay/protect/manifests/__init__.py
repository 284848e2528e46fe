"""Compare the files that cannot be swapped, because a run with the old one could change the user's environment."""
