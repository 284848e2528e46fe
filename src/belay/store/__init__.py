"""belay.db, and the small files that are derived from it."""
