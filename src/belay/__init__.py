"""belay keeps Claude Code working until the user's checks pass."""

__version__ = "0.2.0"
