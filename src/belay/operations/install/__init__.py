"""Wires belay into Claude Code, and takes it out again, leaving every other byte of the user's files as it was."""
