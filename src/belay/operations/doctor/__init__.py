"""Finds out whether belay works on this machine, and says how to fix what does not."""
