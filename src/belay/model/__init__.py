"""Loops, states, the Stop decision and replies, as plain values. Nothing here does I/O."""
