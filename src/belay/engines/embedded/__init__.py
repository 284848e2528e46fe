"""The default engine: belay runs the checks itself, and keeps the record."""
