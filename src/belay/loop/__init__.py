"""Loops: arming them, deciding at each stop, and telling how they went."""
