"""The embedded engine: what a check is, how it runs, and what its result says."""
