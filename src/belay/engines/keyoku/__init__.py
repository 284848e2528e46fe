"""keyoku as an engine: it keeps the goals and assesses them, and belay holds the session."""
